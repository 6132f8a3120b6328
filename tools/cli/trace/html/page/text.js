// Values, sizes and names as the page words them.

const numberFormat = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

/** @param {number} number */
export function numberText(number) {
    return numberFormat.format(number);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
    return `${numberFormat.format(count)} ${noun}${count === 1 ? '' : noun.endsWith('ch') ? 'es' : 's'}`;
}

/** @param {number} bytes */
export function sizeText(bytes) {
    if (bytes < 1e3) return `${numberFormat.format(bytes < 10 ? bytes : Math.round(bytes))} B`;
    return bytes < 1e6 ? `${numberFormat.format(bytes / 1e3)} kB` : `${numberFormat.format(bytes / 1e6)} MB`;
}

/**
 * @param {string} text
 * @param {number} [length]
 */
export function brief(text, length = 400) {
    return text.length > length ? `${text.slice(0, length)}… ${text.length - length} more` : text;
}

/**
 * @param {unknown} value
 * @returns {value is ContainerEdit}
 */
export function isContainerEdit(value) {
    const edit = /** @type {Partial<ContainerEdit> | null | undefined} */ (value);
    return typeof edit?.replace === 'boolean' && Array.isArray(edit.set) && Array.isArray(edit.remove);
}

/**
 * Where an element stands: by its key in a map, and by its order in an array.
 * @param {ContainerElement | undefined} item
 * @returns {number | string}
 */
function rank(item) {
    if (!item?.keyed || !Array.isArray(item.value)) return item?.order ?? (item?.id ?? 0) * 2 ** 20;
    const key = item.value[0];
    return typeof key === 'number' || typeof key === 'string' ? key : valueText(key);
}

/**
 * @param {ContainerElement} a
 * @param {ContainerElement} b
 */
function inOrder(a, b) {
    return Number(rank(a) > rank(b)) - Number(rank(a) < rank(b));
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function valueText(value) {
    if (value instanceof Map) return valueText([...value.values()].sort(inOrder).map((item) => item?.value));
    if (Array.isArray(value)) return `[${value.map(valueText).join(', ')}]`;
    if (isContainerEdit(value)) {
        const steps = [
            ...(value.replace ? ['clear'] : []),
            ...value.set.map((item) => `set ${item?.id}: ${valueText(item?.value)}`),
            ...value.remove.map((id) => `remove ${id}`),
        ];
        return steps.join('; ');
    }
    if (value === null || typeof value !== 'object') return JSON.stringify(value) ?? '';
    return `{${Object.entries(value)
        .map(([name, member]) => `${name}: ${valueText(member)}`)
        .join(', ')}}`;
}

/** @param {Call} call */
export function callText(call) {
    return `${call.name}(${Array.isArray(call.args) ? call.args.map(valueText).join(', ') : ''})`;
}

/** @param {string} path */
export function lastName(path) {
    return path.slice(path.lastIndexOf('/') + 1);
}

/**
 * @param {Names} names
 * @param {number | undefined} guid
 */
export function nameOf(names, guid) {
    const known = names.get(guid ?? 0);
    return lastName(known?.path ?? '') || known?.class || (guid ? `#${guid}` : 'unknown');
}

/** @param {Bunch} bunch */
export function bunchVerb(bunch) {
    if (bunch.close) return 'close';
    if (bunch.open) return 'open';
    return bunch.channel === undefined ? 'call' : 'update';
}
