// The record, newest first.

import { byId, element } from "./dom.js";

const DAY_AND_TIME = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
const TIME = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };

let oldest = null;
let newestRequest;

export async function showHistory(fromStart) {
  const path = fromStart ? "history" : `history/before/${oldest}`;
  const request = (newestRequest = read(path + (byId("only-alarms").checked ? "?alarms" : "")));
  const { entries, has_more, problem } = await request;
  if (request !== newestRequest) return;
  if (fromStart) byId("entries").replaceChildren();
  byId("entries").append(...entries.map(item));
  oldest = entries.at(-1)?.entry ?? oldest;
  byId("older").hidden = !has_more;
  const isEmpty = !byId("entries").children.length;
  byId("history-remark").textContent = problem ?? (isEmpty ? "Nothing has been recorded." : "");
}

async function read(path) {
  try {
    const response = await fetch(path);
    if (response.ok) return await response.json();
    const cause = response.status === 503 ? await response.text() : response.statusText;
    return { entries: [], problem: `The record cannot be read: ${cause}` };
  } catch {
    return { entries: [], problem: "The record cannot be read: there is no link." };
  }
}

function item(entry) {
  const words = element("div");
  words.append(element("strong", entry.title), element("p", span(entry)));
  words.append(...entry.lines.map((line) => element("p", line)));
  const row = element("li", "", entry.type);
  if (entry.colour) row.style.setProperty("--own", entry.colour);
  if (entry.has_picture) {
    const picture = Object.assign(element("img"), { loading: "lazy", alt: "", src: `history/${entry.entry}.jpg` });
    const frame = element("div", "", "still");
    frame.onclick = () => row.classList.toggle("large");
    frame.append(picture);
    row.append(frame);
  }
  row.append(words);
  return row;
}

function span({ type, began_s, ended_s, acknowledged_s }) {
  const day = (timeS) => new Date(timeS * 1000).toDateString();
  const told = (timeS, options) => new Date(timeS * 1000).toLocaleString([], options);
  const later = (timeS) => told(timeS, day(timeS) === day(began_s) ? TIME : DAY_AND_TIME);
  const answer = acknowledged_s ? `, acknowledged ${later(acknowledged_s)}` : ", not acknowledged";
  return `${told(began_s, DAY_AND_TIME)} to ${later(ended_s)}${type === "alarm" ? answer : ""}`;
}
