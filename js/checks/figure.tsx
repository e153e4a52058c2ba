/** Draw an Altair chart that holds its own data, in the page's colours, shrunk if it is too wide. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { parse, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { Downloads } from "../export/downloads";
import { useTooltip } from "../ui/tooltip";
import type { ChartBlock } from "./state";

function theme(ink: string) {
  const text = { labelColor: ink, titleColor: ink };
  return { aria: false, background: "transparent", axis: text, legend: text, header: text, text: { color: ink } };
}

/** A chart that is drawn from several tables, as a network is, gives them one below the other. */
function rowsOf({ spec }: ChartBlock) {
  const tables = Object.values(spec.datasets ?? {});
  return tables.flatMap((rows, at) => rows.map((row) => (tables.length > 1 ? { table: at + 1, ...row } : row)));
}

export function Figure({ block, onPick }: { block: ChartBlock; onPick?: (name: string) => void }) {
  const frame = useRef<HTMLDivElement>(null);
  const showTip = useTooltip();
  const pick = useRef(onPick);
  pick.current = onPick;

  useLayoutEffect(() => {
    if (!frame.current) return;
    // A canvas cannot follow the theme, so its ink is one that shows in both.
    const config = theme(block.canvas ? "#8a919b" : "currentColor");
    const { spec } = compile(structuredClone(block.spec) as unknown as TopLevelSpec, { config });
    const renderer = block.canvas ? "canvas" : "svg";
    const view = new View(parse(spec), { renderer, container: frame.current, hover: true });
    view.tooltip((_handler, event, _item, fields) =>
      showTip(fields ? Object.entries(fields).map(([name, value]) => `${name}: ${value}`) : null, event),
    );
    view.addEventListener("click", (_event, item) => {
      // A click on a ligand is the chart's own: it follows the paths.
      if (item?.datum?.name && item.datum.role !== "ligand") pick.current?.(item.datum.name);
    });
    view.runAsync();
    return () => {
      view.finalize();
      showTip(null);
    };
  }, [block, showTip]);

  return (
    <figure class={`iw-figure ${onPick ? "iw-pickable" : ""}`}>
      <Downloads name={block.title} rows={() => rowsOf(block)} />
      <figcaption>
        <h5>{block.title}</h5> <span class="iw-muted">{block.caption}</span>
      </figcaption>
      <div role="img" aria-label={block.title} onPointerLeave={() => showTip(null)}>
        <div ref={frame} />
      </div>
    </figure>
  );
}
