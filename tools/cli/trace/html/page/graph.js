// The Manager graph at the chosen tick, as a tree with a column for each side.
import { compareSides } from './comparison.js';
import { coversTick, gapAt, periodAt } from './coverage.js';
import { byId, element, fill, inputById, span, withId } from './dom.js';
import { actionsFor, focusList, pageOfRows } from './lists.js';
import { brief, counted, lastName } from './text.js';
import { questionAbout } from './why.js';

const graphRowsOnPage = 1500;
const longestValueShown = 160;
/** @type {Set<string>} */
const foldedKeys = new Set();
/** @type {Set<string>} A filter starts with all that it finds unfolded, and leaves the user's folding as it was. */
const foldedInFilter = new Set();

/**
 * @typedef {object} Line A row of the graph before it is drawn.
 * @property {string} [key] `KEY` or `KEY.property`. A heading has none.
 * @property {boolean} [isMatch] Whether the filter found this very row.
 * @property {() => HTMLElement} draw
 */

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

/** @param {View} view */
function foldsOf(view) {
    return view.filter.trim() ? foldedInFilter : foldedKeys;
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
    const cell = span('value', brief(text, longestValueShown), note && span('note', note));
    if (text.length > longestValueShown) cell.title = brief(text, 4000);
    return cell;
}

/**
 * @param {App} app
 * @param {GraphNode} node
 * @param {number} depth
 */
function objectRow(app, node, depth) {
    const folds = foldsOf(app.view);
    const kind = kindOf(node);
    const isLeaf = node.children.length + node.properties.length === 0;
    const label = span(
        'object',
        span('twisty', isLeaf ? '' : folds.has(node.key) ? '▸' : '▾'),
        span(`kind ${['actor', 'component', 'subsystem'].includes(kind) ? kind : ''}`, kind[0].toUpperCase()),
        lastName(pathOf(node)) || node.facts.class || 'unknown',
        Number(node.key) > 0 && span('guid', ` #${node.key}`),
    );
    label.title = [
        pathOf(node),
        `${kind} of class ${node.facts.class}`,
        node.facts.blocker && `held back by ${node.facts.blocker}`,
    ]
        .filter(Boolean)
        .join('\n');
    const owner = kind === 'actor' && node.owners.length > 0 ? `owned by ${node.owners[0]}` : '';
    // What is withheld may still be on both sides, as a level's file places it on each.
    const onlyHere = node.verdict === 'differs' ? 'only here' : '';
    const row = graphRow(
        node.verdict,
        depth,
        label,
        valueCell('', node.onServer ? owner || onlyHere : node.note),
        valueCell('', node.onClient && !node.onServer ? onlyHere : node.note),
        actionsFor(app, questionAbout(pathOf(node), Number(node.key))),
    );
    if (!isLeaf) row.ariaExpanded = String(!folds.has(node.key));
    row.addEventListener('click', ({ target }) => {
        if (isLeaf || (target instanceof Element && target.closest('.actions'))) return;
        if (!folds.delete(node.key)) folds.add(node.key);
        renderGraph(app, () => false);
    });
    return row;
}

/**
 * @param {App} app
 * @param {GraphNode} node
 * @param {PropertyRow} property
 * @param {number} depth
 */
function propertyRow(app, node, { name, server, client, verdict, note }, depth) {
    return graphRow(
        `property ${verdict}`,
        depth + 2.4,
        span('', name),
        valueCell(server),
        valueCell(client, verdict === 'default' ? 'default' : note),
        actionsFor(app, questionAbout(pathOf(node), Number(node.key), name)),
    );
}

/**
 * The rows that a node itself shows. The filter finds an object by its path, class, GUID or owner, and a property by
 * its name or value. The marked row always shows.
 * @param {App} app
 * @param {GraphNode} node
 * @param {number} depth
 */
function ownLines(app, node, depth) {
    const { focus, onlyDifferences, showsDefaults } = app.view;
    const filter = app.view.filter.trim().toLowerCase();
    /** @param {unknown[]} texts */
    const finds = (...texts) => texts.some((text) => String(text).toLowerCase().includes(filter));
    const isFound = /^#\d+$/.test(filter)
        ? filter === `#${node.key}`
        : finds(pathOf(node), node.facts.class, node.note, ...node.owners);
    /** @type {Line[]} */
    const properties = node.properties.flatMap((property) => {
        const { name, server, client, verdict, note } = property;
        const key = `${node.key}.${name}`;
        const isMatch =
            filter !== '' &&
            (finds(name, server, client, note) ||
                (!isFound && finds(`${pathOf(node)}.${name}`, `${node.facts.class}.${name}`)));
        const isPlain =
            showsDefaults || verdict === 'differs' || (verdict !== 'default' && node.verdict !== 'withheld');
        const shows = (isMatch || (isFound && isPlain)) && (!onlyDifferences || verdict === 'differs');
        return shows || key === focus ? [{ key, isMatch, draw: () => propertyRow(app, node, property, depth) }] : [];
    });
    const isMatch = filter !== '' && isFound;
    return {
        head: { key: node.key, isMatch, draw: () => objectRow(app, node, depth) },
        properties,
        isWanted:
            properties.length > 0 ||
            node.key === focus ||
            (isFound && (!onlyDifferences || node.verdict === 'differs')),
    };
}

/**
 * @param {App} app
 * @param {GraphNode[]} nodes
 * @param {number} depth
 * @param {boolean} reveals Whether to unfold the marked row and all above it.
 * @returns {Line[]}
 */
function linesOfNodes(app, nodes, depth, reveals) {
    const folds = foldsOf(app.view);
    /** @param {GraphNode} node */
    const linesOfNode = (node) => {
        const { head, properties, isWanted } = ownLines(app, node, depth);
        const inner = [...properties, ...linesOfNodes(app, node.children, depth + 1, reveals)];
        if (reveals && [head, ...inner].some((line) => line.key === app.view.focus)) folds.delete(node.key);
        if (!isWanted && inner.length === 0) return [];
        return folds.has(node.key) ? [head] : [head, ...inner];
    };
    const members = nodes
        .filter((node) => kindOf(node) === 'subsystem')
        .map(linesOfNode)
        .filter((lines) => lines.length > 0);
    const heading = { draw: () => graphRow('collection', depth, span('', `collection of ${members.length}`)) };
    return [
        ...nodes.filter((node) => kindOf(node) !== 'subsystem').flatMap(linesOfNode),
        ...(members.length > 0 ? [heading] : []),
        ...members.flat(),
    ];
}

/**
 * @param {App} app
 * @param {GraphNode[]} nodes
 */
function renderGraphHeadings({ match, view }, nodes) {
    const { lane, tick } = view;
    const gap = gapAt(lane, tick);
    const differences = nodes.reduce((sum, node) => sum + differencesIn(node), 0);
    const isCompared = match.server !== undefined && !gap;
    fill('graph-summary', [
        counted(nodes.length, 'object'),
        isCompared ? span(differences > 0 ? 'differing' : '', `, ${counted(differences, 'difference')}`) : '',
    ]);
    fill('server-side', [coversTick(match.server, tick) ? 'Server' : 'Server (no trace)']);
    fill('client-side', [`${lane.client || gap ? '' : 'Sent to '}${lane.name}${gap ? ` (${gap.label})` : ''}`]);

    const { from, filter } = periodAt(lane.client ?? match.server, tick);
    const source = periodAt(match.server, tick).filter || filter;
    const notice =
        (gap && `${gap.text} Nothing is compared.`) ||
        (source && `A trace was filtered by ${source}. Grey rows are what it left out.`) ||
        (from > 0 && `The trace does not show what was sent before tick ${from}. Those values are grey.`);
    fill('graph-notice', notice ? [notice] : []);
}

/**
 * @param {App} app
 * @param {Changed} changed
 */
export function renderGraph(app, changed) {
    const { match, view } = app;
    const reveals = view.focus !== '' && (changed('focus') || changed('tab'));
    if (changed('filter')) foldedInFilter.clear();
    const nodes = compareSides(match, view.lane, view.tick);
    const lines = growTrees(nodes).flatMap(([place, roots]) => {
        const inner = linesOfNodes(app, roots, 0, reveals);
        /** @type {Line} */
        const heading = { draw: () => graphRow('place', 0, span('', place || 'unknown outer')) };
        return inner.length > 0 ? [heading, ...inner] : [];
    });
    const target = lines.findIndex((line) => (reveals ? line.key === view.focus : line.isMatch));
    const moves = reveals || changed('filter');
    const rows = pageOfRows({
        name: 'graph',
        items: lines,
        size: graphRowsOnPage,
        reveal: moves ? target : undefined,
        redraw: () => renderGraph(app, () => false),
        row({ key, isMatch, draw }) {
            const row = draw();
            if (key === undefined) return row;
            row.classList.add('item');
            row.classList.toggle('focused', key === view.focus);
            row.classList.toggle('match', isMatch === true);
            row.role = 'treeitem';
            row.dataset.key = key;
            return withId(key, row);
        },
    });
    const nothing = view.filter.trim()
        ? 'The filter finds nothing'
        : view.onlyDifferences
          ? 'No difference'
          : 'No object to show';
    fill('graph-rows', rows, `${nothing} at this tick.`);
    renderGraphHeadings(app, nodes);
    if (moves)
        byId('graph-rows')
            .querySelector(reveals ? '.focused' : '.match')
            ?.scrollIntoView({ block: 'center' });
}

/** @param {App} app */
export function setUpGraph({ update }) {
    const [filter, differences, defaults] = ['graph-filter', 'only-differences', 'show-defaults'].map(inputById);
    filter.addEventListener('input', () => update({ filter: filter.value, focus: '' }, 'filter'));
    filter.addEventListener('keydown', (event) => {
        if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
        event.preventDefault();
        focusList(byId('graph-rows'));
    });
    differences.addEventListener('input', () => update({ onlyDifferences: differences.checked, focus: '' }));
    defaults.addEventListener('input', () => update({ showsDefaults: defaults.checked }));
}
