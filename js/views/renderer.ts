/**
 * Draw the cells straight from typed arrays.
 *
 * Only the topmost cell of each pixel is painted, so a million cost little more than the pixels do. Unlike WebGL,
 * this is as fast without a graphics card, and any number of Explorers can be open.
 */
import { MISSING, SELECTED_MISSING, UNSELECTED, word } from "./scene";
import type { Mask } from "./selection";

export interface Scene {
  xy: Float32Array;
  /** RGBA bytes, one word per cell; 0 for a cell that has no colour. */
  colours: Uint32Array;
  mask: Mask;
}

/** A point at (x, y) is drawn at pixel (left + x * unit, top - y * unit). */
export interface Projection {
  left: number;
  top: number;
  unit: number;
}

/** Added to the depth of cells that are selected, or have a colour. The others are background. */
const IN_FRONT = 2 ** 24;
const MOST_PIXELS = 2 ** 27;

export function draw(canvas: HTMLCanvasElement, scene: Scene, { left, top, unit }: Projection, pointSize: number) {
  const ratio = window.devicePixelRatio;
  const radius = (pointSize * ratio) / 2;
  // Room for dots whose centre is just outside, and again for their far edge.
  const reach = Math.ceil(radius);
  const image = new ImageData(canvas.width + 4 * reach, canvas.height + 4 * reach);
  const onImage = { left: left * ratio + 2 * reach, top: top * ratio + 2 * reach, unit: unit * ratio };
  const { stack, cellAt } = visibleCells(scene, onImage, image, reach);

  const dot = dotOf(radius, reach, image.width);
  const [missing, unselected] = [word(scene.mask ? SELECTED_MISSING : MISSING), word(UNSELECTED)];
  const pixels = new Uint32Array(image.data.buffer);
  for (let at = 0; at < stack.length; at++) {
    const depth = Math.floor(stack[at] / MOST_PIXELS);
    const centre = stack[at] - depth * MOST_PIXELS;
    if (depth > IN_FRONT) paintOver(pixels, centre, dot, scene.colours[cellAt[centre]] || missing);
    else paintFlat(pixels, centre, dot, scene.mask ? unselected : missing);
  }
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, -2 * reach, -2 * reach);
}

/** Each pixel's topmost cell, and a stack of `depth * MOST_PIXELS + pixel`, bottom first. */
function visibleCells({ xy, colours, mask }: Scene, { left, top, unit }: Projection, image: ImageData, edge: number) {
  const { width, height } = image;
  const [depths, cellAt] = [new Int32Array(width * height), new Int32Array(width * height)];
  let taken = 0;
  for (let cell = 0; cell < colours.length; cell++) {
    const x = left + xy[2 * cell] * unit;
    const y = top - xy[2 * cell + 1] * unit;
    if (!(x >= edge && x < width - edge && y >= edge && y < height - edge)) continue;
    const pixel = (y | 0) * width + (x | 0);
    // Scrambled, so that the last batch in the file does not cover the others.
    const depth = 1 + (Math.imul(cell, 0x9e3779b1) >>> 8) + ((mask ? mask[cell] : colours[cell]) ? IN_FRONT : 0);
    if (depth <= depths[pixel]) continue;
    if (!depths[pixel]) taken++;
    depths[pixel] = depth;
    cellAt[pixel] = cell;
  }
  const stack = new Float64Array(taken);
  for (let pixel = 0; pixel < depths.length; pixel++) {
    if (depths[pixel]) stack[--taken] = depths[pixel] * MOST_PIXELS + pixel;
  }
  return { stack: stack.sort(), cellAt };
}

interface Dot {
  offsets: Int32Array;
  /** How much of each pixel it covers. */
  covers: Float32Array;
}

function dotOf(radius: number, reach: number, width: number): Dot {
  const steps = Array.from({ length: 2 * reach + 1 }, (_, at) => at - reach);
  const covered = steps
    .flatMap((y) => steps.map((x) => [y * width + x, Math.min(1, radius + 0.5 - Math.hypot(x, y))]))
    .filter(([, cover]) => cover > 0);
  return { offsets: Int32Array.from(covered, ([at]) => at), covers: Float32Array.from(covered, ([, cover]) => cover) };
}

/** Background does not darken where it piles up. */
function paintFlat(pixels: Uint32Array, centre: number, { offsets, covers }: Dot, colour: number): void {
  for (let at = 0; at < offsets.length; at++) {
    const alpha = (colour >>> 24) * covers[at];
    if (alpha > pixels[centre + offsets[at]] >>> 24) pixels[centre + offsets[at]] = (colour & 0xffffff) | (alpha << 24);
  }
}

function paintOver(pixels: Uint32Array, centre: number, { offsets, covers }: Dot, colour: number): void {
  for (let at = 0; at < offsets.length; at++) {
    const under = pixels[centre + offsets[at]];
    const own = (colour >>> 24) * covers[at];
    const alpha = own + (under >>> 24) * (1 - own / 255);
    const share = own / alpha;
    let mixed = (alpha + 0.5) << 24;
    for (let shift = 0; shift < 24; shift += 8) {
      mixed |= (((colour >>> shift) & 255) * share + ((under >>> shift) & 255) * (1 - share) + 0.5) << shift;
    }
    pixels[centre + offsets[at]] = mixed;
  }
}
