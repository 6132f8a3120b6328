// Replays the graph's edits up to a tick.
import { isContainerEdit } from './text.js';

/**
 * @param {unknown} held
 * @param {unknown} next
 */
function editedValue(held, next) {
    if (!isContainerEdit(next)) return next;
    const elements = held instanceof Map && !next.replace ? held : new Map();
    for (const id of next.remove) elements.delete(id);
    for (const item of next.set) elements.set(item?.id, item);
    return elements;
}

/**
 * @param {Map<string, Entry>} entries
 * @param {Edit} edit
 */
function applyEdit(entries, edit) {
    if (edit.kind === 'remove') {
        entries.delete(edit.key);
        return;
    }
    let entry = entries.get(edit.key);
    if (!entry || edit.kind === 'reset') {
        entry = { tick: edit.tick, facts: entry?.facts ?? {}, values: new Map() };
        entries.set(edit.key, entry);
    }
    if (edit.facts) entry.facts = { ...entry.facts, ...edit.facts };
    for (const [name, value] of Object.entries(edit.values ?? {})) {
        const held = entry.values.get(name);
        const wholeAt = isContainerEdit(value) && !value.replace ? (held?.wholeAt ?? 0) : edit.tick;
        entry.values.set(name, {
            tick: edit.tick,
            wholeAt,
            first: held ? held.first : value,
            value: editedValue(held?.value, value),
        });
    }
}

/**
 * A layer's entries at the end of a tick. They are good until the next call for the same layer.
 * @param {Trace | undefined} trace
 * @param {'own' | 'wire' | 'why' | 'local'} name
 * @param {number} conn
 * @param {number} tick
 * @returns {Map<string, Entry>}
 */
export function entriesAt(trace, name, conn, tick) {
    const layer = trace?.layers.get(`${name} ${conn}`);
    if (!layer) return new Map();
    if (tick < layer.tick) Object.assign(layer, { applied: 0, entries: new Map() });
    layer.tick = tick;
    for (; layer.applied < layer.edits.length && layer.edits[layer.applied].tick <= tick; layer.applied += 1) {
        applyEdit(layer.entries, layer.edits[layer.applied]);
    }
    return layer.entries;
}
