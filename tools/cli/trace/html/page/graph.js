// The Manager graph at the chosen tick, as a tree with a column for each side.
import { compareSides } from './comparison.js';
import { button, byId, element, fill, inputById, span } from './dom.js';
import { brief, counted, lastName } from './text.js';

const mostGraphRows = 1500;
/** @type {Set<string>} */
const foldedKeys = new Set();

/** @param {GraphNode} node */
function pathOf(node) {
    return String(node.facts.path ?? '');
}

/** @param {GraphNode} node */
function outerPathOf(node) {
    return pathOf(node).slice(0, Math.max(0, pathOf(node).lastIndexOf('/')));
}

/** @param {GraphNode} node */
function kindOf({ key, facts }) {
    if (facts.kind) return String(facts.kind);
    if (facts.collection) return 'subsystem';
    return String(facts.actor) === key ? 'actor' : 'object';
}

/** @param {GraphNode} node */
function differencesIn(node) {
    return [node, ...node.properties].filter((row) => row.verdict === 'differs').length;
}

/**
 * Hangs each node under its outer, and gives the rest by their outer's path. Paths cannot form a ring.
 * @param {GraphNode[]} nodes
 */
function growTrees(nodes) {
    const byPath = new Map(nodes.filter(pathOf).map((node) => [pathOf(node), node]));
    /** @type {Map<string, GraphNode[]>} */
    const roots = new Map();
    for (const node of nodes.sort((a, b) => (Number(a.key) || Infinity) - (Number(b.key) || Infinity) || 0)) {
        const place = outerPathOf(node);
        if (!byPath.has(place) && !roots.has(place)) roots.set(place, []);
        (byPath.get(place)?.children ?? roots.get(place))?.push(node);
    }
    return [...roots].sort(([a], [b]) => a.localeCompare(b));
}

/**
 * @param {string} classes
 * @param {number} depth
 * @param {HTMLElement[]} cells
 */
function graphRow(classes, depth, ...cells) {
    cells[0].style.paddingLeft = `${8 + depth * 14}px`;
    return element('div', `graph-row ${classes}`, ...cells);
}

/**
 * @param {string} text
 * @param {string} [note]
 */
function valueCell(text, note) {
    const cell = span('value', brief(text), note && span('note', note));
    cell.title = [brief(text, 2000), note].filter(Boolean).join('\n');
    return cell;
}

/**
 * @param {App} app
 * @param {GraphNode} node
 * @param {number} depth
 */
function objectRow(app, node, depth) {
    const fold = () => {
        if (!foldedKeys.delete(node.key)) foldedKeys.add(node.key);
        renderGraph(app);
    };
    const kind = kindOf(node);
    const name = lastName(pathOf(node)) || node.facts.class || 'unknown';
    const isLeaf = node.children.length + node.properties.length === 0;
    const label = button(
        'object',
        fold,
        span('twisty', isLeaf ? '' : foldedKeys.has(node.key) ? '▸' : '▾'),
        span(`kind ${['actor', 'component', 'subsystem'].includes(kind) ? kind : ''}`, kind[0].toUpperCase()),
        name,
        Number(node.key) > 0 && span('guid', ` #${node.key}`),
    );
    label.title = [
        pathOf(node),
        `${kind} of class ${node.facts.class}`,
        node.facts.blocker && `held back by ${node.facts.blocker}`,
    ]
        .filter(Boolean)
        .join('\n');
    const cells = [node.onServer, node.onClient].map((isHere) =>
        isHere ? valueCell('', node.note && 'only here') : valueCell('', node.note),
    );
    const row = graphRow(`${node.verdict}${node.key === app.view.focus ? ' focused' : ''}`, depth, label, ...cells);
    row.dataset.key = node.key;
    return row;
}

/**
 * @param {App} app
 * @param {GraphNode[]} nodes
 * @param {number} depth
 * @param {(node: GraphNode) => boolean} isWanted
 * @param {HTMLElement[]} rows
 */
function addRows(app, nodes, depth, isWanted, rows) {
    const [showsDefaults, onlyDifferences] = [
        inputById('show-defaults').checked,
        inputById('only-differences').checked,
    ];
    const wanted = nodes.filter(isWanted);
    const members = wanted.filter((node) => kindOf(node) === 'subsystem');
    for (const node of [...wanted.filter((each) => kindOf(each) !== 'subsystem'), ...members]) {
        if (rows.length >= mostGraphRows) return;
        if (node === members[0]) rows.push(graphRow('collection', depth, span('', `collection of ${members.length}`)));
        rows.push(objectRow(app, node, depth));
        if (foldedKeys.has(node.key)) continue;
        for (const { name, server, client, verdict, note } of node.properties) {
            if (onlyDifferences ? verdict !== 'differs' : verdict === 'default' && !showsDefaults) continue;
            if (node.verdict === 'withheld' && !showsDefaults) continue;
            const cells = [
                span('', name),
                valueCell(server),
                valueCell(client, verdict === 'default' ? 'default' : note),
            ];
            const row = graphRow(`property ${verdict}`, depth + 2.4, ...cells);
            row.dataset.key = `${node.key}.${name}`;
            rows.push(row);
        }
        addRows(app, node.children, depth + 1, isWanted, rows);
    }
}

/** @param {App} app */
export function renderGraph(app) {
    const { match, view } = app;
    const nodes = compareSides(match, view.lane, view.tick);
    const differences = nodes.reduce((sum, node) => sum + differencesIn(node), 0);
    const filter = inputById('graph-filter').value.toLowerCase();
    const onlyDifferences = inputById('only-differences').checked;
    /** @type {(node: GraphNode) => boolean} */
    const isWanted = (node) =>
        ((!onlyDifferences || differencesIn(node) > 0) &&
            `${pathOf(node)} ${node.facts.class} #${node.key}`.toLowerCase().includes(filter)) ||
        node.children.some(isWanted);

    /** @type {HTMLElement[]} */
    const rows = [];
    for (const [place, roots] of growTrees(nodes)) {
        if (!roots.some(isWanted)) continue;
        rows.push(graphRow('place', 0, span('', place || 'unknown outer')));
        addRows(app, roots, 0, isWanted, rows);
    }
    if (rows.length >= mostGraphRows) rows.push(element('p', 'empty', 'There is more. Narrow it with the filter.'));
    fill('graph-rows', rows, onlyDifferences ? 'No difference at this tick.' : 'No object to show at this tick.');

    const hasLeft = view.lane.left !== undefined && view.tick > view.lane.left;
    fill('graph-summary', [
        counted(nodes.length, 'object'),
        match.server ? span(differences > 0 ? 'differing' : '', `, ${counted(differences, 'difference')}`) : '',
    ]);
    fill('server-side', [match.server ? 'Server' : 'Server (no trace)']);
    fill('client-side', [`${view.lane.client ? '' : 'Sent to '}${view.lane.name}${hasLeft ? ' (left)' : ''}`]);
}

/** @param {App} app */
export function setUpGraph(app) {
    for (const id of ['graph-filter', 'only-differences', 'show-defaults']) {
        byId(id).addEventListener('input', () => renderGraph(app));
    }
}
