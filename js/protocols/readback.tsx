/** Turn a sequenced screen's files into screens to train on. */
import { Check, useForm } from "../checks/fields";
import { Report } from "../checks/report";
import { useAct, usePart } from "../kernel";
import { Button, TextField } from "../ui/controls";

const FIELDS = [
  ["counts", "Counts: 10x h5, mtx folder or h5ad", "filtered_feature_bc_matrix.h5"],
  ["barcodes", "Each cell's barcode, or its barcode counts", "empty if they are in the counts"],
  ["conditions", "Condition sheet, or the filled-in plate map", "plate_map.xlsx"],
  ["name", "Name of the screen", "from the counts' file"],
  ["target", "Save the screen as", "screen.h5ad"],
] as const;

export function ReadBack() {
  const { forms } = usePart("tracing");
  const { report, saved } = usePart("next_screen");
  const act = useAct();
  const { form, field } = useForm(
    forms.readback ?? { counts: "", barcodes: "", conditions: "", name: "", target: "screen.h5ad" },
  );
  function open() {
    act("open_screens", { path: saved });
    act("go", { step: "screens" });
  }
  return (
    <>
      <Check
        question="Which signals did each sequenced cell get? Cells that match no condition get no label."
        button="Read screen"
        job="readback"
        obstacle={
          [form.counts, form.conditions, form.target].some((path) => !path.trim()) && "Type the paths of the files"
        }
        onRun={() => act("read_screen", { form })}
      >
        <div class="iw-form">
          {FIELDS.map(([key, label, placeholder]) => (
            <TextField key={key} label={label} placeholder={placeholder} {...field(key)} />
          ))}
        </div>
      </Check>
      {report && (
        <Report result={report}>
          {saved && (
            <div class="iw-row">
              <Button onClick={open}>Train on it</Button>
              <span class="iw-muted">Saved as {saved}</span>
            </div>
          )}
        </Report>
      )}
    </>
  );
}
