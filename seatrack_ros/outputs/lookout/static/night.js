// Pictures in red. It is done by hand, since not every phone's browser filters a canvas.

// Colourful things are boxes and labels, so they are made brighter than the grey sea and sky.
const BRIGHTNESS = 0.7;
const COLOURFULNESS = 1.2;
const PALE = 50; // of 255; sea and sky have less colour than this, and keep their contrast
const GREEN_SHARE = 0.12; // Pure red is hard to focus on.

export const isNight = () => document.documentElement.classList.contains("night");

export function redden(canvas) {
  const context = canvas.getContext("2d");
  const picture = context.getImageData(0, 0, canvas.width, canvas.height);
  const { data } = picture;
  for (let at = 0; at < data.length; at += 4) {
    const most = Math.max(data[at], data[at + 1], data[at + 2]);
    const least = Math.min(data[at], data[at + 1], data[at + 2]);
    data[at] = BRIGHTNESS * most + COLOURFULNESS * Math.max(most - least - PALE, 0);
    data[at + 1] = GREEN_SHARE * data[at];
    data[at + 2] = 0;
  }
  context.putImageData(picture, 0, 0);
}
