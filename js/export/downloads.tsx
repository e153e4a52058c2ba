/** Buttons that save the drawing beside them as SVG or PNG, and its numbers as CSV. */
import { useRef } from "preact/hooks";
import { type Legend, pngFile, svgFile, svgOf } from "./drawing";
import { csvOfRecords, download, type Row } from "./files";

export function Downloads({ name, legend, rows }: { name: string; legend?: Legend; rows: () => Row[] }) {
  const own = useRef<HTMLSpanElement>(null);
  const drawing = () => svgOf(own.current?.parentElement as Element, legend);
  const files = { SVG: () => svgFile(drawing()), PNG: () => pngFile(drawing()), CSV: () => csvOfRecords(rows()) };
  return (
    <span class="iw-downloads" ref={own}>
      {Object.entries(files).map(([kind, make]) => (
        <button
          key={kind}
          type="button"
          aria-label={`Download ${name} as ${kind}`}
          title={`Download as ${kind}`}
          onClick={async () => download(`${name}.${kind.toLowerCase()}`, await make())}
        >
          {kind}
        </button>
      ))}
    </span>
  );
}
