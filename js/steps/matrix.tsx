/** Screens against pathways: how many cells were stimulated and how many were controls. */
import { count } from "../format";
import { useAct, usePart } from "../kernel";
import type { PathwayColumn, ScreenTable } from "../state";
import { Badge, Message, PathwayName, Tick } from "../ui/controls";

/** Null when the screens are not loaded, and the table cannot be changed. */
type Edit = ((pathway: PathwayColumn) => void) | null;

export function Matrix({ table, onEdit }: { table: ScreenTable; onEdit: Edit }) {
  const act = useAct();
  const { screens, pathways } = table;
  const used = screens.filter((screen) => screen.ticked);
  const short = used.length ? pathways.filter((pathway) => pathway.shortage) : [];
  return (
    <>
      <div class="iw-matrix">
        <table aria-label="Stimulated and control cells">
          <thead>
            <tr>
              <th scope="col">
                Screen
                {pathways.length > 0 && <small>stimulated / control</small>}
              </th>
              <th scope="col" class="iw-numeric">
                Cells
              </th>
              {pathways.map((pathway) => (
                <PathwayHeading key={pathway.name} pathway={pathway} onEdit={onEdit} />
              ))}
            </tr>
          </thead>
          <tbody>
            {screens.map(({ name, cells, ticked }, row) => (
              <tr key={name} class={ticked ? "" : "iw-unused"}>
                <th scope="row">
                  <Tick ticked={ticked} disabled={!onEdit} onChange={(on) => act("tick_screen", { name, ticked: on })}>
                    <span>{name}</span>
                  </Tick>
                </th>
                <td class="iw-numeric">{count(cells)}</td>
                {pathways.map((pathway) => (
                  <Balance key={pathway.name} pathway={pathway} cells={pathway.cells?.[row]} />
                ))}
              </tr>
            ))}
          </tbody>
          {screens.length > 1 && (
            <tfoot>
              <tr>
                <th scope="row">Ticked screens</th>
                <td class="iw-numeric">{count(used.reduce((sum, screen) => sum + screen.cells, 0))}</td>
                {pathways.map((pathway) => (
                  <Balance key={pathway.name} pathway={pathway} cells={pathway.totals} />
                ))}
              </tr>
            </tfoot>
          )}
        </table>
      </div>
      {short.map(({ name, shortage, ticked, usable }) => (
        <Message
          key={name}
          kind="warning"
          text={`${name} has ${shortage} in the ticked screens, so it ${
            ticked ? "will be marked unreliable" : usable ? "is left out unless you tick it" : "cannot be learned"
          }.`}
        />
      ))}
    </>
  );
}

function PathwayHeading({ pathway, onEdit }: { pathway: PathwayColumn; onEdit: Edit }) {
  const act = useAct();
  const { name, column, stimulated, control } = pathway;
  const source = stimulated.length ? `${column}: ${stimulated.join(", ")} / ${control.join(", ")}` : column;
  return (
    <th scope="col">
      <Tick
        ticked={pathway.ticked}
        disabled={!onEdit || !pathway.usable}
        onChange={(ticked) => act("tick_pathway", { name, ticked })}
      >
        <PathwayName name={name} />
      </Tick>
      <button type="button" title={`Labels from ${source}`} disabled={!onEdit} onClick={() => onEdit?.(pathway)}>
        {pathway.cells ? <small>{source}</small> : <Badge>Which is stimulated?</Badge>}
      </button>
    </th>
  );
}

function Balance({ pathway, cells = [0, 0] }: { pathway: PathwayColumn; cells?: number[] }) {
  const colour = usePart("shell").colours[pathway.name];
  const [stimulated, control, unlabelled] = cells;
  const labelled = stimulated + control;
  const title = `${count(stimulated)} stimulated, ${count(control)} control${unlabelled ? `, ${count(unlabelled)} unlabelled` : ""}`;
  return (
    <td class={pathway.ticked ? "" : "iw-unused"} title={title}>
      {labelled ? (
        <div class="iw-balance">
          <span>
            {count(stimulated)} <span class="iw-muted">/ {count(control)}</span>
          </span>
          <span class="iw-meter">
            <span style={{ width: `${(100 * stimulated) / labelled}%`, background: colour }} />
          </span>
        </div>
      ) : (
        <span class="iw-muted">{pathway.cells ? "no labels" : "not read yet"}</span>
      )}
    </td>
  );
}
