// The WebSocket to the lookout node. Each message is asked for, so none can queue up and grow old.

const RETRY_MS = 1000;
const GIVE_UP_MS = 4000; // A dead radio link does not close the socket.
const CLOCK_DRIFT = 0.001; // far more than any two clocks drift apart
const SLOW_GAP_MS = 700; // between states, which come five times a second
const SLOW_FOR_MS = 3000;
const LENGTH_BYTES = 4;
const FULL = 1013;

export class Link {
  #socket;
  #heardMs = 0;
  #offsetMs = Infinity; // our clock less the node's, judged by the quickest message
  #slowUntilMs = 0;
  #replies = [];
  problem = "";

  constructor(onState, onPicture) {
    this.onState = onState;
    this.onPicture = onPicture;
    this.#connect();
    setInterval(() => this.#check(), RETRY_MS);
  }

  /** How long ago it was `timeS` on the node's clock. */
  ageMs(timeS) {
    return performance.now() - this.#offsetMs - timeS * 1000;
  }

  /** Pictures have been holding up the alarms and the list. */
  get isSlow() {
    return performance.now() < this.#slowUntilMs;
  }

  want(channel) {
    this.#send({ want: channel });
  }

  command(command) {
    return new Promise((resolve) => {
      if (this.#send(command)) this.#replies.push(resolve);
      else resolve({ done: false, text: "Not done: there is no link." });
    });
  }

  #send(message) {
    const isOpen = this.#socket.readyState === WebSocket.OPEN;
    if (isOpen) this.#socket.send(JSON.stringify(message));
    return isOpen;
  }

  #connect() {
    this.#heardMs = performance.now();
    this.#offsetMs = Infinity;
    this.#socket = new WebSocket(new URL("live", location.href.replace(/^http/, "ws")));
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.want("state");
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = ({ code, reason }) => {
      if (code === FULL) this.problem = `${reason}.`;
      else this.#askWhy();
    };
  }

  async #askWhy() {
    const response = await fetch("./", { method: "HEAD" }).catch(() => null);
    this.problem = response?.status === 401 ? "The token has changed: reload this page." : "";
  }

  #check() {
    const isClosed = this.#socket.readyState === WebSocket.CLOSED;
    if (!isClosed && performance.now() - this.#heardMs < GIVE_UP_MS) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    for (const resolve of this.#replies.splice(0)) {
      resolve({ done: false, text: "The link was lost, so it may not have been done." });
    }
    this.#connect();
  }

  #receive(data) {
    if (typeof data !== "string") {
      const end = LENGTH_BYTES + new DataView(data).getUint32(0);
      const about = JSON.parse(new TextDecoder().decode(data.slice(LENGTH_BYTES, end)));
      this.onPicture(about, new Blob([data.slice(end)], { type: "image/jpeg" }));
      return;
    }
    const message = JSON.parse(data);
    if (message.reply) {
      this.#replies.shift()?.(message.reply);
      return;
    }
    const nowMs = performance.now();
    if (nowMs - this.#heardMs > SLOW_GAP_MS) this.#slowUntilMs = nowMs + SLOW_FOR_MS;
    const driftMs = CLOCK_DRIFT * (nowMs - this.#heardMs);
    this.#offsetMs = Math.min(this.#offsetMs + driftMs, nowMs - message.time_s * 1000);
    this.#heardMs = nowMs;
    this.problem = "";
    this.want("state");
    this.onState(message);
  }
}
