/** The link to Python: read parts of the state, and ask for actions. */
import type { AnyModel } from "@anywidget/types";
import { createContext } from "preact";
import { useCallback, useContext, useLayoutEffect, useState } from "preact/hooks";
import type { Parts } from "./state";

export const Kernel = createContext<AnyModel>(null as never);

/** False on a shared page, which leaves out the controls that need Python. */
export const Live = createContext(true);
export const useLive = (): boolean => useContext(Live);

export function usePart<Name extends keyof Parts>(name: Name): Parts[Name] {
  const model = useContext(Kernel);
  const trait = `_part_${name}`;
  const [, setPart] = useState(model.get(trait));
  useLayoutEffect(() => {
    const update = () => setPart(model.get(trait));
    model.on(`change:${trait}`, update);
    return () => model.off(`change:${trait}`, update);
  }, [model, trait]);
  return model.get(trait);
}

export function useAct(): (action: string, args?: Record<string, unknown>) => void {
  const model = useContext(Kernel);
  return useCallback((action, args = {}) => model.send({ action, args }), [model]);
}

function unpacker<Typed>(unpack: (bytes: Uint8Array<ArrayBuffer>) => Typed): (view: DataView) => Typed {
  const unpacked = new WeakMap<DataView, Typed>();
  return (view) => {
    // A copy, because buffers share one message and need not be aligned within it.
    const array = unpacked.get(view) ?? unpack(new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice());
    unpacked.set(view, array);
    return array;
  };
}

export const floats = unpacker(({ buffer }) => new Float32Array(buffer));

/** Undo `packed_index` in `widgets/buffers.py`. One type for all keeps the counting loops fast. */
export const indices = unpacker((bytes) => {
  const width = bytes[bytes.length - 1];
  const Narrow = width === 1 ? Int8Array : width === 2 ? Int16Array : Int32Array;
  return new Int32Array(new Narrow(bytes.buffer, 0, (bytes.length - 1) / width));
});
