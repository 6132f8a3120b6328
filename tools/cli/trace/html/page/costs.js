// What took the most bits in the ticks that the timeline shows, and the bunches behind each figure.
import { button, byId, element, fill, inputById, span, withId } from './dom.js';
import { isOverhead, rankCosts } from './ledger.js';
import { pageOfRows } from './lists.js';
import { placeOfBunch } from './match.js';
import { bunchListRows } from './search.js';
import { counted, numberText } from './text.js';

const costsOnPage = 200;

/**
 * `stats` rounds a tie to the even digit, and `toFixed` rounds it up. They differ only at exactly a quarter.
 * @param {number} number
 */
function tenths(number) {
    return (number % 1 === 0.25 ? number - 0.05 : number).toFixed(1);
}

/**
 * Turns bits into whole bytes in such a way that a column still adds up, as `stats` does.
 * @returns {(bits: number) => string}
 */
function byteColumn() {
    let sum = 0;
    return (bits) => {
        const before = Math.round(sum / 8);
        sum += bits;
        return bits > 0 ? numberText(Math.round(sum / 8) - before) : '';
    };
}

/**
 * @param {App} app
 * @param {import('./ledger.js').Cost[]} costs
 * @param {number} total In bits.
 * @param {Changed} changed
 */
function costRows(app, costs, total, changed) {
    const [down, up] = [byteColumn(), byteColumn()];
    const most = costs.reduce((bits, cost) => Math.max(bits, isOverhead(cost) ? 0 : cost.down + cost.up), 1);
    return pageOfRows({
        name: 'costs',
        items: costs.map((cost) => ({ cost, bytes: [down(cost.down), up(cost.up)] })),
        size: costsOnPage,
        reveal: changed('grouping') ? 0 : undefined,
        redraw: () => renderCosts(app, () => false),
        row({ cost, bytes }) {
            const bits = cost.down + cost.up;
            const hasCount = !isOverhead(cost) && app.view.grouping !== 'class';
            const figures = [
                ...bytes,
                `${tenths((100 * bits) / total)}%`,
                hasCount && numberText(cost.count),
                hasCount && tenths(bits / cost.count),
            ];
            const cells = [
                span('name', cost.name),
                ...figures.map((text) => span('size', text)),
                element('div', 'bar'),
            ];
            const classes = `cost-row item${isOverhead(cost) ? ' overhead' : ''}`;
            const row =
                cost.bunches.length > 0
                    ? button(classes, () => app.update({ cost: cost.name }), ...cells)
                    : element('div', classes, ...cells);
            row.style.setProperty('--share', `${Math.min(1, bits / most) * 100}%`);
            // The row that leads back from a cost's bunches has the same id, so the focus returns here.
            return withId(`cost ${cost.name}`, row);
        },
    });
}

/**
 * @param {App} app
 * @param {Carried[]} bunches
 * @param {Changed} changed
 */
function costBunchRows(app, bunches, changed) {
    const { match, view } = app;
    const back = button(
        'row item cost-back',
        () => app.update({ cost: '' }),
        span('link', '‹ All costs'),
        span('grow', `${view.cost}: ${counted(bunches.length, 'bunch')}${view.oneLane ? ` of ${view.lane.name}` : ''}`),
    );
    const rows = bunchListRows(app, {
        name: 'cost',
        places: bunches.flatMap((carried) => placeOfBunch(match, carried) ?? []),
        wanted: view.grouping === 'class' ? `${view.cost}.` : `${view.cost}${view.grouping === 'rpc' ? '(' : ' ='}`,
        isNew: changed('cost') || changed('oneLane'),
        redraw: () => renderCosts(app, () => false),
    });
    return [withId(`cost ${view.cost}`, back), ...rows];
}

/**
 * @param {App} app
 * @param {Changed} changed
 */
export function renderCosts(app, changed) {
    const { match, view } = app;
    const costs = rankCosts(match, view);
    const total = costs.reduce((bits, cost) => bits + cost.down + cost.up, 0);
    const chosen = costs.find((cost) => cost.name === view.cost);
    fill('cost-summary', [`${counted(Math.ceil(total / 8), 'byte')} in the ticks shown`]);
    byId('cost-heading').hidden = view.cost !== '';
    fill(
        'cost-rows',
        view.cost ? costBunchRows(app, chosen?.bunches ?? [], changed) : costRows(app, costs, total, changed),
        'No packet in the ticks shown.',
    );
    if (!changed('cost')) return;
    byId('cost-rows').scrollTop = 0;
    byId('cost-rows').querySelector('.selected, :focus')?.scrollIntoView({ block: 'nearest' });
}

/** @param {App} app */
export function setUpCosts({ update }) {
    const [grouping, oneLane] = [inputById('cost-grouping'), inputById('cost-one-lane')];
    grouping.addEventListener('input', () => update({ grouping: grouping.value, cost: '' }));
    oneLane.addEventListener('input', () => update({ oneLane: oneLane.checked }));
}
