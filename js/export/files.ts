/** Hand files to the browser's downloads. */
import { csvFormatRows } from "d3-dsv";

export type Row = Record<string, unknown>;

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name.replace(/[^\p{L}\p{N}.]+/gu, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** As `data/exports.py` writes it: text that starts like a formula gets an apostrophe, and Excel gets its mark. */
export function csv(columns: string[], rows: unknown[][]): Blob {
  const field = (value: unknown) => {
    if (typeof value === "string") return /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
    return value === null || value === undefined || Number.isNaN(value) ? "" : String(value);
  };
  return new Blob(["\ufeff", csvFormatRows([columns, ...rows].map((row) => row.map(field)))], { type: "text/csv" });
}

export function csvOfRecords(rows: Row[]): Blob {
  const columns = new Set<string>();
  for (const row of rows) for (const name in row) columns.add(name);
  const names = [...columns];
  return csv(
    names,
    rows.map((row) => names.map((name) => row[name])),
  );
}
