// The alarm's sound. A browser allows none until its page has been touched.

const PITCHES_HZ = [988, 740];
const NOTE_S = 0.18;
const PERIOD_S = 1;
const VOLUME = 0.5;

const context = new AudioContext();
const gate = new GainNode(context, { gain: 0 });

// One endless loop behind a gate needs no timer, and a page in the background gets few.
const buffer = new AudioBuffer({ length: PERIOD_S * context.sampleRate, sampleRate: context.sampleRate });
const samples = buffer.getChannelData(0);
for (let index = 0; index < PITCHES_HZ.length * NOTE_S * context.sampleRate; index++) {
  const timeS = index / context.sampleRate;
  samples[index] = Math.sign(Math.sin(2 * Math.PI * PITCHES_HZ[Math.floor(timeS / NOTE_S)] * timeS));
}
const loop = new AudioBufferSourceNode(context, { buffer, loop: true });
loop.connect(gate).connect(context.destination);
loop.start();

if (navigator.audioSession) navigator.audioSession.type = "playback"; // past an iPhone's silent switch
for (const touch of ["click", "keydown"]) addEventListener(touch, () => context.resume());

export const canSound = () => context.state === "running";

/** Sound after that time, unless told otherwise before: so it sounds even if our script hangs. */
export function soundIn(waitMs) {
  gate.gain.cancelScheduledValues(0);
  gate.gain.setValueAtTime(waitMs > 0 ? 0 : VOLUME, context.currentTime);
  if (waitMs > 0 && waitMs < Infinity) gate.gain.setValueAtTime(VOLUME, context.currentTime + waitMs / 1000);
}
