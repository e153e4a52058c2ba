/** Turn a colouring into each cell's colour. */
import { rgb } from "d3-color";
import { interpolateRgb, piecewise } from "d3-interpolate";
import { floats, indices } from "../kernel";
import type { Colouring, Ramp } from "../state";

/** Grey that shows on light and dark backgrounds alike. */
export const MISSING = "#9aa0a666";
export const SELECTED_MISSING = "#9aa0a6";
export const UNSELECTED = "#9aa0a638";
const PLAIN = "#6b87a8";
const SHADES = 128;

/** Each cell's own colour; 0 for a cell that has none, and is drawn grey underneath the others. */
export function cellColours(colouring: Colouring, cells: number): Uint32Array {
  const colours = new Uint32Array(cells);
  if (colouring.kind === "plain") return colours.fill(word(PLAIN));
  if (colouring.kind === "ramp") return shade(colouring, colours);
  const palette = Uint32Array.from(colouring.entries, (entry) => word(entry.colour));
  const index = indices(colouring.index);
  for (let cell = 0; cell < cells; cell++) if (index[cell] >= 0) colours[cell] = palette[index[cell]];
  return colours;
}

function shade({ values: packed, domain: [low, high], stops, muteZero }: Ramp, colours: Uint32Array): Uint32Array {
  const blend = piecewise(interpolateRgb, stops);
  const palette = Uint32Array.from({ length: SHADES + 1 }, (_, step) => word(blend(step / SHADES)));
  const values = floats(packed);
  const perUnit = SHADES / (high - low || 1);
  for (let cell = 0; cell < colours.length; cell++) {
    const value = values[cell];
    if (Number.isNaN(value) || (muteZero && value === 0)) continue;
    colours[cell] = palette[Math.max(0, Math.min(SHADES, Math.round((value - low) * perUnit)))];
  }
  return colours;
}

export function word(colour: string): number {
  const { r, g, b, opacity } = rgb(colour);
  return new Uint32Array(Uint8ClampedArray.of(r, g, b, opacity * 255).buffer)[0];
}
