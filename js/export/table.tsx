/** A button that saves a whole table, of which the page may hold only the start. */
import { useEffect, useState } from "preact/hooks";
import type { TableBlock } from "../checks/state";
import { useAct, useLive, usePart } from "../kernel";
import { csv, download } from "./files";

export function TableDownload({ block: { title, columns, rows, total, key } }: { block: TableBlock }) {
  const fetched = usePart("table");
  const act = useAct();
  const needsKernel = useLive() && rows.length < total;
  const [ticket, setTicket] = useState<string | null>(null);
  useEffect(() => {
    if (!ticket || fetched.ticket !== ticket) return;
    download(`${title}.csv`, csv(columns, fetched.rows));
    setTicket(null);
  }, [ticket, fetched, title, columns]);

  function save() {
    if (!needsKernel) {
      return download(`${title}${rows.length < total ? ` first ${rows.length} rows` : ""}.csv`, csv(columns, rows));
    }
    const asked = String(Math.random());
    setTicket(asked);
    act("fetch_table", { key, ticket: asked });
  }

  return (
    <span class="iw-downloads">
      <button type="button" aria-label={`Download the table ${title} as CSV`} title="Download as CSV" onClick={save}>
        CSV
      </button>
    </span>
  );
}
