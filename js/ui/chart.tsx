/** Draw one of Python's Altair charts with the bundled Vega, filling its named tables. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { parse, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { useSize } from "./size";
import specs from "./specs.json";
import { useTooltip } from "./tooltip";

interface ChartProps<Row> {
  name: keyof typeof specs;
  label: string;
  /** Rows by table name. A row's `tip` holds the lines of its tooltip. */
  tables: { rows: Row[] } & Record<string, object[]>;
  onPick?: (row: Row, event: MouseEvent) => void;
  onView?: (view: View) => void;
}

export function Chart<Row extends object>({ name, label, tables, onPick, onView }: ChartProps<Row>) {
  const spec: object = specs[name];
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const showTip = useTooltip();
  const [view, setView] = useState<View | null>(null);
  const filled = useMemo(() => new Map<string, object[]>(), [view]);
  const handlers = useRef({ onPick, onView });
  handlers.current = { onPick, onView };

  useLayoutEffect(() => {
    const { spec: compiled } = compile(spec as TopLevelSpec, { config: { aria: false } });
    const created = new View(parse(compiled), { renderer: "svg", container: frame.current ?? undefined, hover: true });
    created.tooltip((_handler, event, item, shown) => showTip(shown ? (item.datum?.tip ?? null) : null, event));
    created.addEventListener("click", (event, item) => {
      if (item?.datum?.tip) handlers.current.onPick?.(item.datum, event as MouseEvent);
    });
    handlers.current.onView?.(created);
    setView(created);
    return () => {
      created.finalize();
      showTip(null);
    };
  }, [spec, showTip]);

  useLayoutEffect(() => {
    if (!view || !size) return;
    const { left, right, top, bottom } = view.padding() as Record<string, number>;
    view.width(size.width - left - right).height(size.height - top - bottom);
    // Copies, because Vega marks the rows that it has seen.
    for (const [table, rows] of Object.entries(tables)) {
      if (filled.get(table) !== rows)
        view.data(
          table,
          rows.map((row) => ({ ...row })),
        );
      filled.set(table, rows);
    }
    view.runAsync();
  }, [view, size, tables, filled]);

  // Vega takes over its container's attributes, so the label goes on another element.
  return (
    <div class="iw-chart" role="img" aria-label={label} onPointerLeave={() => showTip(null)}>
      <div ref={frame} />
    </div>
  );
}
