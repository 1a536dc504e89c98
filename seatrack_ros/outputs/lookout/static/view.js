// One live picture: a camera's, or the plan.

import { byId, setText } from "./dom.js";
import { isNight, redden } from "./night.js";

export class View {
  #link;
  #timeS = -Infinity; // of the picture shown, on the node's clock
  #isDrawing = false;
  #problem = "";

  /** A picture older than `lastsMs` is not live. */
  constructor(link, channel, lastsMs, onTap) {
    this.#link = link;
    this.channel = channel;
    this.lastsMs = lastsMs;
    this.figure = byId("view").content.firstElementChild.cloneNode(true);
    this.canvas = this.figure.querySelector("canvas");
    this.canvas.onclick = (event) => {
      const { left, top, width, height } = this.canvas.getBoundingClientRect();
      const share = (offset, whole) => Math.min(Math.max(offset / whole, 0), 1);
      onTap(this, { x: share(event.clientX - left, width), y: share(event.clientY - top, height) });
    };
    this.figure.querySelector(".enlarge").onclick = () => this.#enlarge();
  }

  /** What is hidden is not asked for, so the boat does not encode it. */
  ask() {
    const isShown = !document.hidden && this.canvas.offsetParent;
    if (isShown && !this.#isDrawing) this.#link.want(this.channel);
  }

  async draw(about, jpeg) {
    this.#isDrawing = true;
    const picture = await createImageBitmap(jpeg).catch(() => null);
    this.#isDrawing = false;
    if (!this.#link.isSlow) this.ask();
    if (!picture) return;
    if (this.canvas.width !== picture.width) this.canvas.width = picture.width;
    if (this.canvas.height !== picture.height) this.canvas.height = picture.height;
    this.figure.style.setProperty("--aspect", picture.width / picture.height);
    this.canvas.getContext("2d").drawImage(picture, 0, 0);
    picture.close();
    if (isNight()) redden(this.canvas);
    this.canvas.dataset.stampNs = about.stamp_ns;
    this.#timeS = about.time_s;
    this.veil();
  }

  /** `problem` is written across the picture. */
  describe(caption, problem) {
    setText(this.figure.querySelector("figcaption span"), caption);
    this.#problem = problem;
    this.veil();
  }

  #enlarge() {
    for (const figure of this.figure.parentElement.children) {
      const isLarge = figure.classList.toggle("large", figure === this.figure ? undefined : false);
      figure.querySelector(".enlarge").textContent = isLarge ? "Smaller" : "Larger";
    }
  }

  veil() {
    const isOld = !(this.#link.ageMs(this.#timeS) < this.lastsMs);
    const text = this.#problem || (isOld ? "NO LIVE PICTURE" : "");
    setText(this.figure.querySelector(".veil"), text);
    this.figure.classList.toggle("old", isOld);
  }
}
