import { useState } from "preact/hooks";
import { Button } from "./controls";

/** Text to read, with a button that copies it. */
export function Copyable({ label, text }: { label: string; text: string }) {
  const [copied, setCopied] = useState<string | null>(null);
  return (
    <div class="iw-script">
      <textarea readOnly aria-label={label} value={text} rows={Math.min(14, text.split("\n").length + 1)} />
      <Button
        icon={copied === text ? "check" : "copy"}
        onClick={(event) => {
          // Selected too: the clipboard is closed to pages served over plain HTTP.
          event.currentTarget.parentElement?.querySelector("textarea")?.select();
          navigator.clipboard?.writeText(text).then(() => setCopied(text));
        }}
      >
        {copied === text ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}
