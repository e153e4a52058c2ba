/** Undo `widgets/sharing/packing.py`. */
import type { Contents } from "./state";

type Place = { $at: number; bytes: number } & ({ low: number; span: number; steps: number } | { steps: undefined });

const NOT_A_NUMBER = 2 ** 16 - 1;

export async function unpack(packed: string): Promise<Contents> {
  const zipped = new Blob([Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0))]);
  const whole = await new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const length = new DataView(whole).getUint32(0, true);

  function array(place: Place): DataView {
    const bytes = new DataView(whole, 4 + length + place.$at, place.bytes);
    if (!place.steps) return bytes;
    const values = new Float32Array(place.bytes / 2);
    for (let at = 0; at < values.length; at++) {
      const level = bytes.getUint8(at) + 256 * bytes.getUint8(values.length + at);
      values[at] = level === NOT_A_NUMBER ? Number.NaN : place.low + (level * place.span) / place.steps;
    }
    return new DataView(values.buffer);
  }

  const text = new TextDecoder().decode(new DataView(whole, 4, length));
  return JSON.parse(text, (_name, value) => (typeof value?.$at === "number" ? array(value) : value));
}
