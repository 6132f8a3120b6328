// A bunch bit by bit, coloured by what each run of bits is.
import { byId, element, fill, hideTip, pointAt, showTip, span, withId } from './dom.js';
import { brief, callText, counted, nameOf, valueText } from './text.js';

/** A split bunch's body can be megabytes. */
const mostBitsDrawn = 16384;
const spanKinds = ['channel', 'header', 'export', 'spawn', 'block', 'field', 'call', 'part', 'end'];

/**
 * A short bunch has wider bits, which leaves room for their labels.
 * @param {Bits} bits
 */
function rowLengthOf(bits) {
    return bits.bits <= 192 ? 32 : 64;
}

/** @param {Span} run */
function colourClass(run) {
    return `is-${spanKinds.includes(run.what) ? run.what : 'end'}`;
}

/**
 * The spans of a record that has them.
 * @param {Bits | undefined} bits
 */
export function spansOf(bits) {
    if (!Array.isArray(bits?.spans)) return [];
    return bits.spans.filter((run) => Number.isInteger(run?.offset) && run.offset >= 0 && Number.isInteger(run.bits));
}

/**
 * @param {string} hex
 * @param {number} from
 * @param {number} to
 */
function digitsOf(hex, from, to) {
    let digits = '';
    for (let bit = from; bit < to; bit += 1) {
        const at = (bit >> 3) * 2;
        digits += (parseInt(hex.slice(at, at + 2), 16) >> (bit & 7)) & 1;
    }
    return digits;
}

/**
 * What a span decodes to, where the record says.
 * @param {Bunch} bunch
 * @param {Span} run
 * @param {Span[]} runs
 */
function meaningOf(bunch, run, runs) {
    const block = bunch.blocks.find((each) => each.guid === run.guid);
    if (run.what === 'channel') return valueText(bunch.channel);
    if (run.what === 'field') return valueText(block?.properties?.[run.name ?? '']);
    if (run.what === 'spawn') return valueText(bunch.spawn?.[run.name ?? '']);
    if (run.what !== 'call') return '';
    const call = block?.rpcs?.[runs.filter((other) => other.what === 'call' && other.guid === run.guid).indexOf(run)];
    return call ? callText(call) : '';
}

/**
 * A span is one piece in each row that it touches.
 * @param {App} app
 * @param {Bunch} bunch
 * @param {Bits} bits
 * @param {Span} run
 * @param {Span[]} runs
 */
function piecesOf({ match, view }, bunch, bits, run, runs) {
    const hex = String(bits.hex);
    const bitsPerRow = rowLengthOf(bits);
    const end = Math.min(run.offset + run.bits, hex.length * 4, mostBitsDrawn);
    const name = run.name ?? (run.what === 'block' ? nameOf(match.names, run.guid) : run.what);
    const meaning = meaningOf(bunch, run, runs);
    const label = run.what === 'call' ? meaning || name : `${name} ${meaning}`;
    const isDimmed = view.block !== undefined && run.guid !== view.block.guid;
    /** @type {HTMLElement[]} */
    const pieces = [];
    /** @param {{clientX: number, clientY: number}} point */
    const light = (point) => {
        for (const each of pieces) each.classList.add('hovered');
        showTip(point, [
            run.name ? `${run.what} ${run.name}` : run.what,
            brief(meaning),
            run.guid ? `#${run.guid} ${match.names.get(run.guid)?.path ?? ''}` : '',
            `${counted(run.bits, 'bit')} from bit ${run.offset}`,
        ]);
    };
    const darken = () => {
        for (const each of pieces) each.classList.remove('hovered');
        hideTip();
    };
    for (let from = run.offset, to; from < end; from = to) {
        to = Math.min(end, from - (from % bitsPerRow) + bitsPerRow);
        const piece = element(
            'div',
            `piece ${colourClass(run)}${isDimmed ? ' dimmed' : ''}${pieces.length === 0 ? ' item' : ''}`,
            element('div', 'digits', digitsOf(hex, from, to)),
            element('div', 'label', to - from > 1 && brief(label, 120)),
        );
        piece.style.gridArea = `${Math.floor(from / bitsPerRow) + 1} / ${(from % bitsPerRow) + 2} / auto / span ${to - from}`;
        piece.addEventListener('pointermove', light);
        piece.addEventListener('focus', () => light(pointAt(piece)));
        for (const type of ['pointerleave', 'blur']) piece.addEventListener(type, darken);
        pieces.push(withId(`bit ${run.offset}`, piece));
    }
    return pieces;
}

/**
 * @param {App} app
 * @param {Bunch} bunch
 * @param {Bits} bits
 */
function bitGrid(app, bunch, bits) {
    const grid = element('div', 'bit-grid');
    const bitsPerRow = rowLengthOf(bits);
    grid.style.setProperty('--columns', String(bitsPerRow));
    const runs = spansOf(bits).filter((run) => run.offset < mostBitsDrawn);
    for (let offset = 0; offset < Math.min(bits.bits, mostBitsDrawn); offset += bitsPerRow) {
        const label = element('div', 'offset', String(offset));
        label.style.gridRow = String(offset / bitsPerRow + 1);
        grid.append(label);
    }
    for (const run of runs) grid.append(...piecesOf(app, bunch, bits, run, runs));
    if (bits.bits <= mostBitsDrawn) return [grid];
    return [grid, element('p', 'empty', `${counted(bits.bits - mostBitsDrawn, 'more bit')} not drawn.`)];
}

/** @param {Span[]} runs */
function legendOf(runs) {
    return spanKinds.flatMap((kind) => {
        const bits = runs.reduce((sum, run) => sum + (run.what === kind ? run.bits : 0), 0);
        return bits > 0 ? [span(`key is-${kind}`, `${kind} `, span('mono faint', String(bits)))] : [];
    });
}

/**
 * @param {App} app
 * @param {Changed} changed
 */
export function renderBitMap(app, changed) {
    const { bunch } = app.view;
    const isOther = changed('packet') || changed('bunch') || changed('block');
    if (isOther) hideTip();
    fill('bits-of', bunch ? [counted(bunch.bits, 'bit')] : []);
    fill('legend', legendOf([...spansOf(bunch), ...spansOf(bunch?.body)]));
    if (!bunch?.hex && !bunch?.body?.hex) {
        fill('bits', [], bunch ? 'This trace does not record the bits.' : 'Choose a bunch to see its bits.');
        return;
    }
    const body = bunch.body?.hex
        ? [element('h3', '', 'All parts put together'), ...bitGrid(app, bunch, bunch.body)]
        : [];
    fill('bits', [...(bunch.hex ? bitGrid(app, bunch, bunch) : []), ...body]);
    if (isOther && app.view.block)
        byId('bits').querySelector('.piece:not(.dimmed)')?.scrollIntoView({ block: 'nearest' });
}
