/** The controls that every panel is built from. */
import type { ComponentChildren, TargetedMouseEvent } from "preact";
import { useState } from "preact/hooks";
import { usePart } from "../kernel";
import type { Notice, Option } from "../state";
import { Icon, type IconName } from "./icon";

interface ButtonProps {
  children?: ComponentChildren;
  icon?: IconName;
  /** The name of a button that shows only an icon. */
  label?: string;
  primary?: boolean;
  pressed?: boolean;
  disabled?: boolean;
  /** Without it, the button submits its form. */
  onClick?: (event: TargetedMouseEvent<HTMLButtonElement>) => void;
}

export function Button({ children, icon, label, primary, pressed, disabled, onClick }: ButtonProps) {
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={`iw-button ${primary ? "iw-primary" : ""} ${children ? "" : "iw-square"}`}
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface SelectProps {
  label: string;
  /** Show the label, which otherwise only screen readers get. */
  titled?: boolean;
  value: string | null;
  placeholder?: string;
  options?: (Option | string)[];
  groups?: { label: string; options: Option[] }[];
  disabled?: boolean;
  onChange: (value: string) => void;
}

export function Select({
  label,
  titled,
  value,
  placeholder,
  options = [],
  groups = [],
  disabled,
  onChange,
}: SelectProps) {
  const item = (option: Option | string) => {
    const { value, label } = typeof option === "string" ? { value: option, label: option } : option;
    return (
      <option key={value} value={value}>
        {label}
      </option>
    );
  };
  return (
    <label class="iw-field">
      {titled && <span>{label}</span>}
      <select
        aria-label={label}
        value={value ?? ""}
        disabled={disabled}
        onChange={(e) => onChange(e.currentTarget.value)}
      >
        {placeholder && !value && (
          <option value="" disabled>
            {placeholder}
          </option>
        )}
        {options.map(item)}
        {groups.map((group) => (
          <optgroup key={group.label} label={group.label}>
            {group.options.map(item)}
          </optgroup>
        ))}
      </select>
    </label>
  );
}

interface TextProps {
  label: string;
  titled?: boolean;
  value: string;
  placeholder?: string;
  onInput: (value: string) => void;
  /** Called on Enter, and on leaving the field after typing. */
  onChange?: (value: string) => void;
}

export function TextField({ label, titled, value, placeholder, onInput, onChange }: TextProps) {
  return (
    <label class="iw-field iw-text">
      {titled && <span>{label}</span>}
      <input
        type="text"
        aria-label={label}
        value={value}
        placeholder={placeholder}
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
        onChange={(event) => onChange?.(event.currentTarget.value)}
      />
    </label>
  );
}

/** Text being typed over a stored value, until that changes. An effect would wipe what is typed right after mounting. */
export function useDraft(stored: string): [string, (text: string) => void] {
  const [draft, setDraft] = useState({ over: stored, text: stored });
  if (draft.over !== stored) setDraft({ over: stored, text: stored });
  return [draft.over === stored ? draft.text : stored, (text) => setDraft({ over: stored, text })];
}

/** A field of stored text, which is sent once the typing has ended. */
export function SettledField(props: Omit<TextProps, "onInput">) {
  const [text, setText] = useDraft(props.value);
  return <TextField {...props} value={text} onInput={setText} />;
}

interface NumberProps {
  label: string;
  titled?: boolean;
  value: number;
  least?: number;
  most: number;
  onChange: (value: number) => void;
}

/** A whole number from `least` to `most`. Anything else is brought into that range. */
export function NumberField({ label, titled, value, least = 1, most, onChange }: NumberProps) {
  const [text, setText] = useDraft(String(value));
  function settle(typed: string) {
    const number = typed ? Math.min(Math.max(Math.round(Number(typed)), least), most) : value;
    setText(String(number));
    onChange(number);
  }
  return (
    <label class="iw-field iw-whole">
      {titled && <span>{label}</span>}
      <input
        type="number"
        aria-label={label}
        min={least}
        max={most}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onChange={(event) => settle(event.currentTarget.value)}
      />
    </label>
  );
}

interface TickProps {
  children: ComponentChildren;
  ticked: boolean;
  disabled?: boolean;
  onChange: (ticked: boolean) => void;
}

export function Tick({ children, ticked, disabled, onChange }: TickProps) {
  return (
    <label class="iw-tick">
      <input type="checkbox" checked={ticked} disabled={disabled} onChange={(e) => onChange(e.currentTarget.checked)} />
      {children}
    </label>
  );
}

export function Form(props: { children: ComponentChildren; class?: string; onSubmit: () => void }) {
  return (
    <form
      class={props.class ?? "iw-form"}
      onSubmit={(event) => {
        event.preventDefault();
        props.onSubmit();
      }}
    >
      {props.children}
    </form>
  );
}

interface PathProps {
  label: string;
  button: string;
  initial?: string;
  placeholder?: string;
  onSubmit: (path: string) => void;
}

export function PathForm({ label, button, initial = "", placeholder, onSubmit }: PathProps) {
  const [path, setPath] = useDraft(initial);
  return (
    <Form onSubmit={() => onSubmit(path)}>
      <TextField label={label} titled value={path} placeholder={placeholder} onInput={setPath} />
      <Button disabled={!path.trim()}>{button}</Button>
    </Form>
  );
}

interface MessageProps {
  kind: Notice["kind"];
  text: string;
  children?: ComponentChildren;
  onDismiss?: () => void;
}

export function Message({ kind, text, children, onDismiss }: MessageProps) {
  return (
    <div class={`iw-message iw-${kind}`} role={kind === "error" ? "alert" : "status"}>
      <Icon name={kind} />
      <span>{text}</span>
      {children}
      {onDismiss && <Button icon="close" label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}

export function Badge({ children, title }: { children: ComponentChildren; title?: string }) {
  return (
    <span class="iw-badge" title={title}>
      {children}
    </span>
  );
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="iw-swatch" style={{ background: colour }} />;
}

export function PathwayName({ name, unreliable }: { name: string; unreliable?: string | null }) {
  const { colours } = usePart("shell");
  return (
    <span class="iw-pathway">
      <Swatch colour={colours[name]} />
      <span>{name}</span>
      {unreliable && <Badge title={`Learned from ${unreliable}`}>unreliable</Badge>}
    </span>
  );
}

/** What a panel shows in place of content: why there is none, and what to do next. */
export function Empty({ title, text, children }: { title: string; text: string; children?: ComponentChildren }) {
  return (
    <div class="iw-empty">
      <h4>{title}</h4>
      <p>{text}</p>
      {children}
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="iw-facts">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
