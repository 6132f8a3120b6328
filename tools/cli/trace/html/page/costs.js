// What took the most bits in the ticks that the timeline shows.
import { spansOf } from './bit_map.js';
import { button, byId, element, fill, inputById, span } from './dom.js';
import { packetsBetween } from './match.js';
import { counted, nameOf, sizeText } from './text.js';

const mostCostRows = 100;

/** @typedef {(name: string, bits: number, query?: string) => void} Charge */

/**
 * @param {string} what
 * @returns {(bunch: Bunch, charge: Charge) => void}
 */
function chargeSpans(what) {
    return (bunch, charge) => {
        for (const run of spansOf(bunch.body ?? bunch)) {
            if (run.what !== what) continue;
            const name = `${bunch.blocks.find((block) => block.guid === run.guid)?.class ?? 'unknown'}.${run.name}`;
            charge(name, run.bits, name);
        }
    };
}

/** @type {Record<string, (bunch: Bunch, charge: Charge, names: Names) => void>} */
const groupings = {
    property: chargeSpans('field'),
    rpc: chargeSpans('call'),
    class: (bunch, charge) => {
        for (const block of bunch.blocks) charge(block.class || 'unknown', block.bits ?? 0, block.class);
    },
    actor: (bunch, charge, names) =>
        charge(`${nameOf(names, bunch.actor)} #${bunch.actor}`, bunch.bits, `#${bunch.actor}`),
    kind: (bunch, charge) => {
        for (const run of spansOf(bunch)) charge(run.what, run.bits);
    },
};

/** @param {App} app */
export function renderCosts({ match, view, update }) {
    const grouping = inputById('cost-grouping').value;
    /** @type {Map<string, {bits: number, count: number, query?: string}>} */
    const costs = new Map();
    /** @type {Charge} */
    const charge = (name, bits, query) => {
        const cost = costs.get(name) ?? { bits: 0, count: 0, query };
        costs.set(name, cost);
        cost.bits += bits;
        cost.count += 1;
    };
    let bytes = 0;
    for (const lane of inputById('cost-one-lane').checked ? [view.lane] : match.lanes) {
        for (const packet of packetsBetween(lane, view.from, view.to)) {
            bytes += packet.bytes;
            if (grouping === 'kind' && packet.overhead) charge('packet overhead', packet.overhead);
            for (const bunch of packet.bunches) groupings[grouping](bunch, charge, match.names);
        }
    }

    const ranked = [...costs].sort(([, a], [, b]) => b.bits - a.bits).slice(0, mostCostRows);
    fill('cost-summary', [`${counted(Math.round(bytes), 'byte')} in the ticks shown`]);
    fill(
        'cost-rows',
        ranked.map(([name, { bits, count, query }]) => {
            const row = button(
                'cost-row',
                () => query && update({ query, tab: 'results' }),
                span('name', name),
                span('size', sizeText(bits / 8)),
                span('size', `${((bits / 8 / bytes) * 100).toFixed(1)}%`),
                span('size', String(count)),
                span('size', (bits / count).toFixed(1)),
                element('div', 'bar'),
            );
            row.style.setProperty('--share', `${(bits / ranked[0][1].bits) * 100}%`);
            return row;
        }),
        'Nothing of this kind in the ticks shown.',
    );
}

/** @param {App} app */
export function setUpCosts(app) {
    for (const id of ['cost-grouping', 'cost-one-lane']) byId(id).addEventListener('input', () => renderCosts(app));
}
