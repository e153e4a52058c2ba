/** Turn what is drawn inside an element into one picture, dark on white whatever the theme. */
import { create, type Selection } from "d3-selection";
import type { Ramp } from "../state";

export interface Key {
  label: string;
  colour: string;
}

export type Legend = Key[] | (Ramp & { title: string });

type Svg = Selection<SVGSVGElement, undefined, null, undefined>;

const [LINE, LETTER, GAP] = [16, 6.5, 12];
const KEYS_DOWN = 25;
const PNG_SCALE = 3;

export function svgOf(root: Element, legend: Legend = []): SVGSVGElement {
  const drawn = [...root.querySelectorAll<SVGSVGElement | HTMLCanvasElement>("svg.marks, canvas")];
  const boxes = drawn.map((element) => element.getBoundingClientRect());
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const width = Math.max(...boxes.map((box) => box.right)) - left;
  const height = Math.max(...boxes.map((box) => box.bottom)) - top;

  const svg = create("svg").attr("color", "#1f2328").attr("font-family", "sans-serif").attr("font-size", 11);
  svg.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", "white");
  for (const [at, element] of drawn.entries()) {
    const copy =
      element instanceof HTMLCanvasElement
        ? svg.append("image").attr("href", element.toDataURL()).node()
        : svg.node()?.appendChild(element.cloneNode(true) as SVGSVGElement);
    const { x, y, width, height } = boxes[at];
    for (const [name, value] of Object.entries({ x: x - left, y: y - top, width, height })) {
      copy?.setAttribute(name, String(value));
    }
  }
  const [across, down] = Array.isArray(legend)
    ? drawKeys(svg, legend, width + GAP)
    : drawRamp(svg, legend, width + GAP);
  svg.attr("width", Math.ceil(width + across)).attr("height", Math.ceil(Math.max(height, down)));
  return svg.node() as SVGSVGElement;
}

export const svgFile = (svg: SVGSVGElement): Blob =>
  new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });

export async function pngFile(svg: SVGSVGElement): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svgFile(svg));
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

function label(svg: Svg, text: string, x: number, y: number): void {
  svg.append("text").attr("x", x).attr("y", y).attr("fill", "currentColor").text(text);
}

function swatch(svg: Svg, fill: string, x: number, y: number, height: number): void {
  svg.append("rect").attr("x", x).attr("y", y).attr("width", 9).attr("height", height).attr("fill", fill);
}

/** These two return the room that they took. */
function drawKeys(svg: Svg, keys: Key[], x: number): [number, number] {
  const width = Math.max(0, ...keys.map((key) => 3 * GAP + LETTER * key.label.length));
  for (const [at, key] of keys.entries()) {
    const [left, top] = [x + Math.floor(at / KEYS_DOWN) * width, GAP + (at % KEYS_DOWN) * LINE];
    swatch(svg, key.colour, left, top, 9);
    label(svg, key.label, left + 14, top + 9);
  }
  return [Math.ceil(keys.length / KEYS_DOWN) * width, GAP + Math.min(keys.length, KEYS_DOWN) * LINE];
}

function drawRamp(svg: Svg, { title, stops, domain }: Ramp & { title: string }, x: number): [number, number] {
  const gradient = svg.append("linearGradient").attr("id", "ramp").attr("x2", 0).attr("y1", 1);
  for (const [at, stop] of stops.entries()) {
    gradient
      .append("stop")
      .attr("offset", at / (stops.length - 1))
      .attr("stop-color", stop);
  }
  label(svg, title, x, LINE);
  swatch(svg, "url(#ramp)", x, 2 * LINE, 6 * LINE);
  label(svg, domain[1].toPrecision(3), x + 14, 2 * LINE + 9);
  label(svg, domain[0].toPrecision(3), x + 14, 8 * LINE);
  return [2 * GAP + LETTER * Math.max(title.length, 10), 9 * LINE];
}
