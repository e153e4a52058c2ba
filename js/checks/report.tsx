/** A finished result: what it found, its charts, and its tables. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { TableDownload } from "../export/table";
import { count, plural } from "../format";
import { Message } from "../ui/controls";
import { Figure } from "./figure";
import type { Result, TableBlock, Value } from "./state";

interface ReportProps {
  result: Result;
  /** Menus, which go between the messages and the charts. */
  children?: ComponentChildren;
  onGene?: (name: string) => void;
}

export function Report({ result, children, onGene }: ReportProps) {
  return (
    <section class="iw-stack iw-result" aria-label="Result">
      {result.messages.map(([kind, text]) => (
        <Message key={text} kind={kind} text={text} />
      ))}
      {children}
      {result.blocks.map((block) =>
        "spec" in block ? (
          <Figure key={block.title} block={block} onPick={onGene} />
        ) : (
          block.total > 0 && <Table key={block.title} block={block} onGene={onGene} />
        ),
      )}
    </section>
  );
}

function Table({ block, onGene }: { block: TableBlock; onGene?: (name: string) => void }) {
  const { title, columns, rows, total } = block;
  const [open, setOpen] = useState(block.shown);
  const align = columns.map((_, at) => (rows.some((row) => typeof row[at] === "number") ? "iw-numeric" : ""));
  return (
    <details class="iw-table" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {title}{" "}
        <span class="iw-muted">
          {rows.length < total ? `first ${count(rows.length)} of ` : ""}
          {plural(total, "row")}
        </span>
      </summary>
      {open && <TableDownload block={block} />}
      {open && (
        <div>
          <table aria-label={title}>
            <thead>
              <tr>
                {columns.map((name, at) => (
                  <th key={name} scope="col" class={align[at]}>
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row, number) => (
                <tr key={number}>
                  {row.map((value, at) => (
                    <td key={at} class={align[at]}>
                      {onGene && columns[at] === "name" ? (
                        <button type="button" onClick={() => onGene(String(value))}>
                          {value}
                        </button>
                      ) : (
                        written(value)
                      )}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </details>
  );
}

function written(value: Value): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value ?? "–";
  if (Number.isInteger(value)) return count(value);
  return Math.abs(value) < 0.001 ? value.toExponential(1) : value.toFixed(3);
}
