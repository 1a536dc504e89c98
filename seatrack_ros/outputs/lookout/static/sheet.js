// What a tap does. It only picks; acting takes a second tap, as a boat rolls and the list moves.

import { byId, element } from "./dom.js";

const FINGER_PX = 24; // how far a tap may miss a box
const CLOSE_UP_BOXES = 2.5;
const CLOSE_UP_SHARE = 0.3; // of the picture's width, at least
const OFFER_MS = 15000;
const PLACE_OFFER_MS = 6000; // What was at a place soon moves off it.
const NOTICE_MS = 4000;
const DOUBLE_TAP_MS = 400; // A button may appear right under the finger.

export class Sheet {
  #link;
  #timer;
  head = ""; // what the pointing node is doing, if there is one

  constructor(link) {
    this.#link = link;
  }

  async tapPicture(view, camera, place) {
    const tapped = await createImageBitmap(view.canvas);
    const reach = Math.min(FINGER_PX / view.canvas.clientWidth, 1);
    const stamp_ns = view.canvas.dataset.stampNs ?? "";
    const reply = await this.#link.command({ do: "pick", camera, stamp_ns, reach, ...place });
    if (!reply.done) return this.#tell(reply.text);
    if (reply.row) this.offer(reply.row);
    else this.#offerPlace("No contact is here.", { do: "follow_place", camera, ...place });
    showCloseUp(tapped, reply.box ?? [place.x, place.y, 0, 0], !reply.row);
  }

  tapPlan({ canvas }, { x, y }) {
    const command = { do: "follow_on_plan", x: x * canvas.width, y: y * canvas.height };
    this.#offerPlace("The contact nearest to this place.", command);
    showCloseUp(canvas, [x, y, 0, 0], true);
  }

  offer({ label, contact, tracks }) {
    const actions = { Follow: () => this.#do({ do: "follow", contact, tracks }, `Following ${label}.`) };
    if (Object.keys(tracks).length) actions["Not a target"] = () => this.#dismiss(label, tracks);
    this.#show(label + (contact ? this.#headWarning() : ""), actions, OFFER_MS);
  }

  release() {
    this.#do({ do: "release" }, "Following nothing.");
  }

  async acknowledge(names) {
    const reply = await this.#link.command({ do: "acknowledge", names });
    if (!reply.done) this.#tell(reply.text);
  }

  #offerPlace(text, command) {
    const warning = command.camera ? "" : this.#headWarning();
    const follow = () => this.#do(command, "What it follows gets an outer frame.");
    this.#show(text + warning, { "Follow this": follow }, PLACE_OFFER_MS);
  }

  #headWarning() {
    return this.head && this.head !== "disabled" ? "\nThe head will turn to follow." : "";
  }

  async #dismiss(label, tracks) {
    const reply = await this.#ask({ do: "not_target", tracks });
    if (!reply.done) return this.#tell(reply.text);
    const taught = Object.fromEntries(reply.cameras.map((name) => [name, tracks[name]]));
    const undo = () => this.#do({ do: "undo", tracks: taught }, "Undone.");
    this.#show(`${label} is not a target, and will stay hidden. ${reply.text}`, { Undo: undo }, OFFER_MS);
  }

  async #do(command, success) {
    const reply = await this.#ask(command);
    this.#tell(reply.text || success);
  }

  /** The buttons go at once, so that a double tap cannot teach or undo twice. */
  #ask(command) {
    this.#tell("…");
    return this.#link.command(command);
  }

  #tell(text) {
    this.#show(text, {}, text.length > 40 ? OFFER_MS : NOTICE_MS);
  }

  #show(text, actions, forMs) {
    const close = () => (byId("sheet").hidden = true);
    const buttons = Object.entries({ ...actions, Close: close }).map(([name, onclick]) =>
      Object.assign(element("button", name), { onclick, disabled: true }),
    );
    setTimeout(() => buttons.forEach((button) => (button.disabled = false)), DOUBLE_TAP_MS);
    byId("sheet-text").textContent = text;
    byId("sheet-buttons").replaceChildren(...buttons);
    byId("close-up").hidden = true;
    byId("sheet").hidden = false;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(close, forMs);
  }
}

/** The box is in shares of the picture's size. */
function showCloseUp(picture, [x, y, width, height], withRing) {
  const canvas = byId("close-up");
  const aspect = canvas.width / canvas.height;
  const boxPx = Math.max(width * picture.width, height * picture.height * aspect);
  const across = Math.max(CLOSE_UP_BOXES * boxPx, CLOSE_UP_SHARE * picture.width);
  const down = across / aspect;
  const left = (x + width / 2) * picture.width - across / 2;
  const top = (y + height / 2) * picture.height - down / 2;
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.drawImage(picture, left, top, across, down, 0, 0, canvas.width, canvas.height);
  if (withRing) {
    context.strokeStyle = getComputedStyle(canvas).color;
    context.lineWidth = 3;
    context.beginPath();
    context.arc(canvas.width / 2, canvas.height / 2, canvas.height / 6, 0, 2 * Math.PI);
    context.stroke();
  }
  canvas.hidden = false;
}
