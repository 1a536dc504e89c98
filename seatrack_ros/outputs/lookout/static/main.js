import { byId, element, fill, setText } from "./dom.js";
import { showHistory } from "./history.js";
import { Link } from "./link.js";
import { isNight, redden } from "./night.js";
import { Sheet } from "./sheet.js";
import { canSound, soundIn } from "./sound.js";
import { View } from "./view.js";

const LIVE_MS = 1500; // News that is older is not live.
const PLAN_LIVE_MS = 3000; // In a crowd, fusion draws less often.
const LINK_ALARM_MS = 4000; // A phone's radio often misses a second or two.
const CLEAR_LINK_MS = 200; // A state that is older has waited behind a picture.
const CHECK_MS = 200;
const FADE_MS = 100;
const SHOWN_ALARMS = 3; // More would cover a phone's pictures.

const link = new Link(showState, (about, jpeg) => ("camera" in about ? cameras.get(about.camera) : plan)?.draw(about, jpeg));
const sheet = new Sheet(link);
const cameras = new Map();
const plan = new View(link, "plan", PLAN_LIVE_MS, (view, place) => sheet.tapPlan(view, place));
let liveMs = null; // when the newest state was true, on this page's clock
let unacknowledged = [];
let isLinkAcknowledged = false;
let deadMan;
let turn = 0;

function showState(state) {
  const ageMs = link.ageMs(state.time_s);
  setText(byId("headline"), state.headline);
  byId("headline").className = state.level;
  setText(byId("clock"), new Date().toLocaleTimeString([], { hourCycle: "h23" }));
  showAlarms(state.alarms);
  showCameras(state.cameras);
  showList(state);
  plan.describe("", state.plan);
  byId("live").classList.toggle("no-plan", !state.has_plan);
  byId("show-history").hidden = !state.record;
  setText(byId("record-problem"), state.record?.problem ?? "");
  byId("record-problem").hidden = !state.record?.problem;
  askForPictures(ageMs);
  liveMs = performance.now() - ageMs;
  holdOffWarning(LIVE_MS - ageMs);
  check();
}

/** On a slow link they take turns, so that an alarm waits behind one picture at most. */
function askForPictures(stateAgeMs) {
  const views = [...cameras.values(), plan];
  if (!link.isSlow) for (const view of views) view.ask();
  else if (stateAgeMs < CLEAR_LINK_MS) views[turn++ % views.length].ask();
}

/** NOT LIVE shows unless it is held off. The browser animates without our script, so it shows even if that hangs. */
function holdOffWarning(forMs) {
  deadMan?.cancel();
  deadMan = byId("not-live").animate({ opacity: [0, 1] }, { delay: forMs, duration: FADE_MS, fill: "both" });
}

function check() {
  const quietMs = liveMs === null ? Infinity : performance.now() - liveMs;
  const isLive = quietMs < LIVE_MS;
  if (isLive) isLinkAcknowledged = false;
  let cause = "This page has stopped.";
  if (!isLive) {
    const lost = `No word from the boat for ${Math.round(quietMs / 1000)} s.`;
    cause = link.problem || (liveMs === null ? "Connecting to the boat…" : lost);
    deadMan?.cancel();
    setText(byId("headline"), "NOT LIVE");
    byId("headline").className = "bad";
  }
  for (const view of [...cameras.values(), plan]) view.veil(); // Pictures age while a state is late.
  setText(byId("not-live-cause"), cause);
  document.body.classList.toggle("is-live", isLive);
  let waitMs = unacknowledged.length ? 0 : LINK_ALARM_MS - quietMs;
  if (liveMs === null || isLinkAcknowledged) waitMs = Infinity;
  soundIn(waitMs);
  const isSounding = waitMs <= 0;
  byId("silence").hidden = isLive || !isSounding;
  byId("sound").hidden = canSound();
  document.title = !isLive ? "NOT LIVE: Lookout" : isSounding ? "ALARM: Lookout" : "Lookout";
}

function showAlarms(alarms) {
  const fresh = alarms.filter((alarm) => !alarm.acknowledged);
  const ordered = [...fresh, ...alarms.filter((alarm) => alarm.acknowledged)];
  const lines = ordered.slice(0, SHOWN_ALARMS).map(({ text, acknowledged }) => ({
    text: acknowledged ? `✓ ${text}` : text,
    acknowledged,
  }));
  if (ordered.length > SHOWN_ALARMS) {
    lines.push({ text: `and ${ordered.length - SHOWN_ALARMS} more`, acknowledged: fresh.length <= SHOWN_ALARMS });
  }
  fill(byId("alarm-list"), lines, () => element("li"), (item, line) => {
    setText(item, line.text);
    item.className = line.acknowledged ? "acknowledged" : "";
  });
  unacknowledged = fresh.map((alarm) => alarm.name);
  byId("alarms").hidden = !alarms.length;
  byId("alarms").classList.toggle("sounding", fresh.length > 0);
  byId("acknowledge").hidden = !fresh.length;
}

function showCameras(reports) {
  for (const [name, view] of cameras) {
    if (reports.some((report) => report.name === name)) continue;
    view.figure.remove();
    cameras.delete(name);
  }
  for (const { name, state, cause, watching } of reports) {
    if (!cameras.has(name)) {
      const onTap = (view, place) => sheet.tapPicture(view, name, place);
      cameras.set(name, new View(link, `picture/${name}`, LIVE_MS, onTap));
      byId("cameras").append(cameras.get(name).figure);
    }
    const caption = `${name}: ${state}${cause ? ` (${cause})` : ""}`;
    cameras.get(name).describe(caption, watching ? "" : `NOT WATCHING: ${name} is ${state}`);
    cameras.get(name).figure.classList.toggle("troubled", Boolean(cause) || !watching);
  }
  byId("cameras").dataset.count = cameras.size;
}

function showList(state) {
  fill(byId("columns"), state.columns, () => element("th"), setText);
  fill(byId("rows"), state.rows, newRow, (line, row) => {
    fill(line, row.cells, () => element("td"), setText);
    line.style.setProperty("--own", row.colour);
    line.classList.toggle("alarmed", row.is_alarmed);
    line.classList.toggle("chosen", row.is_chosen);
    line.row = row;
  });
  setText(byId("list-remark"), state.list);
  setText(byId("head"), state.head && `Head: ${state.head}`);
  sheet.head = state.head;
}

function newRow() {
  const line = element("tr");
  line.tabIndex = 0;
  line.onclick = () => sheet.offer(line.row);
  line.onkeydown = ({ key }) => key === "Enter" && line.click();
  return line;
}

function showPalette() {
  byId("night").textContent = isNight() ? "Day" : "Night";
  localStorage.setItem("night", isNight());
  if (isNight()) document.querySelectorAll("canvas").forEach(redden);
}

byId("plan").append(plan.figure);
byId("acknowledge").onclick = () => sheet.acknowledge(unacknowledged);
byId("silence").onclick = () => (isLinkAcknowledged = true);
byId("release").onclick = () => sheet.release();
byId("night").onclick = () => {
  document.documentElement.classList.toggle("night");
  showPalette();
};
byId("show-history").onclick = () => {
  const opens = byId("history").hidden;
  byId("history").hidden = !opens;
  byId("live").hidden = opens;
  byId("show-history").textContent = opens ? "Live" : "History";
  scrollTo(0, 0);
  if (opens) showHistory(true);
};
byId("only-alarms").onchange = () => showHistory(true);
byId("older").onclick = () => showHistory(false);
// A phone that sleeps hears no alarm. Browsers offer this only on localhost or HTTPS.
addEventListener("click", () => navigator.wakeLock?.request().catch(() => {}));
showPalette();
setInterval(check, CHECK_MS);
