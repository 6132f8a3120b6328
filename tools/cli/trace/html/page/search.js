// Finds objects and their properties, incidents, and bunches by the properties, calls and values that they carry.
import { showRange } from './controls.js';
import { button, byId, element, fill, span, withId } from './dom.js';
import { pageOfRows } from './lists.js';
import { isLost, packetsBetween } from './match.js';
import { brief, bunchVerb, callText, counted, nameOf, valueText } from './text.js';
import { parseRange } from './view.js';

const objectsOnPage = 20;
const bunchesOnPage = 200;
/** @type {WeakMap<Bunch, string>} */
const searchTexts = new WeakMap();

/** @typedef {{key: string, known: Known, trace: Trace, property?: string}} FoundObject */

/**
 * What a bunch carries, a line for each thing.
 * @param {Bunch} bunch
 */
function linesOf(bunch) {
    return bunch.blocks.flatMap((block) => [
        ...Object.entries({ ...(block.guid === bunch.actor ? bunch.spawn : {}), ...block.properties }).map(
            ([name, value]) => ({ block, text: `${block.class}.${name} = ${valueText(value)}` }),
        ),
        ...(block.rpcs ?? []).map((call) => ({ block, text: `${block.class}.${callText(call)}` })),
    ]);
}

/** @param {Bunch} bunch */
function searchTextOf(bunch) {
    let text = searchTexts.get(bunch);
    if (text === undefined) {
        text = linesOf(bunch)
            .map((line) => line.text)
            .join('\n')
            .toLowerCase();
        searchTexts.set(bunch, text);
    }
    return text;
}

/**
 * The objects that the graph can show, whether they replicate or not, or else their properties.
 * @param {Match} match
 * @param {string} query
 */
function findObjects(match, query) {
    /** @type {Map<string, FoundObject[]>} */
    const found = new Map();
    for (const trace of match.server ? [match.server, ...match.traces] : match.traces) {
        for (const [key, known] of trace.objects) {
            const id = key.startsWith('client ') ? `${trace.file} ${key}` : key;
            if (found.has(id)) continue;
            const texts = [known.path, known.class];
            /** @param {string} text */
            const has = (text) => (/^#\d+$/.test(query) ? `#${key}` === query : text.toLowerCase().includes(query));
            const properties = [...known.properties].filter((name) => texts.some((text) => has(`${text}.${name}`)));
            const object = { key, known, trace };
            found.set(id, texts.some(has) ? [object] : properties.map((property) => ({ ...object, property })));
        }
    }
    return [...found.values()].flat();
}

/**
 * Marks an object in the graph, for a client and at a tick where it exists. It prefers those that are chosen.
 * @param {App} app
 * @param {FoundObject} found
 */
function showObject({ match, view, update }, { key, known, trace, property }) {
    const lives = known.lives.filter((life) => life.to > match.first);
    const here = lives.filter((life) => life.conn === 0 || life.conn === view.lane.conn);
    const candidates = here.length > 0 ? here : lives;
    const life = candidates.find(({ from, to }) => from <= view.tick && view.tick < to) ?? candidates[0];
    const lane = match.lanes.find((each) => (life?.conn ? each.conn === life.conn : each.client === trace));
    const isAlive = life && life.from <= view.tick && view.tick < life.to && view.tick <= trace.last;
    update({
        tab: 'graph',
        focus: property === undefined ? key : `${key}.${property}`,
        filter: '',
        lane: lane ?? view.lane,
        tick: isAlive || !life ? view.tick : life.from,
    });
}

/**
 * @param {App} app
 * @param {FoundObject} found
 */
function foundObject(app, found) {
    const { key, known, trace, property } = found;
    const remark = key.startsWith('client ')
        ? `only on ${trace.client || 'a client'}`
        : known.isLocal && 'not replicated';
    const row = button(
        'row item found-object',
        () => showObject(app, found),
        span('grow', known.path || known.class, property !== undefined && span('link', `.${property}`)),
        remark && span('tag faint', remark),
        Number(key) > 0 && span('guid', `#${key}`),
    );
    return withId(`${trace.file} ${key}.${property}`, row);
}

/**
 * A page of bunches, each shown by its line that holds `wanted`. The chosen one is marked.
 * @param {App} app
 * @param {{name: string, places: Place[], wanted: string, isNew: boolean, redraw: () => void}} list
 */
export function bunchListRows({ match, view, update }, { name, places, wanted, isNew, redraw }) {
    return pageOfRows({
        name,
        items: places,
        size: bunchesOnPage,
        reveal: isNew ? places.findIndex(({ bunch }) => bunch === view.bunch) : undefined,
        redraw,
        row({ lane, packet, bunch }) {
            const line = linesOf(bunch).find(({ text }) => text.toLowerCase().includes(wanted.toLowerCase()));
            const row = button(
                `row item found-bunch${bunch === view.bunch ? ' selected' : ''}`,
                () => update({ lane, tick: packet.tick, packet, bunch, block: line?.block }),
                span('size', String(packet.tick)),
                span(`who ${packet.down ? 'down' : 'up'}`, `${packet.down ? '↓' : '↑'} ${lane.name}`),
                span('grow mono', brief(line?.text ?? `${bunchVerb(bunch)} ${nameOf(match.names, bunch.actor)}`)),
                isLost(packet) && span('tag lost', 'lost'),
            );
            return withId(`${lane.conn} ${packet.down} ${packet.number} ${packet.bunches.indexOf(bunch)}`, row);
        },
    });
}

/**
 * @param {App} app
 * @param {string} query
 * @param {FoundObject[]} objects
 */
function findBunches({ match, view }, query, objects) {
    const guids = new Set(objects.filter(({ property }) => property === undefined).map(({ key }) => Number(key)));
    const isGuid = /^#\d+$/.test(query);
    /** @param {Bunch} bunch */
    const matches = (bunch) =>
        guids.has(bunch.actor) ||
        bunch.blocks.some((block) => guids.has(block.guid)) ||
        (!isGuid && searchTextOf(bunch).includes(query));
    return match.lanes
        .flatMap((lane) =>
            packetsBetween(lane, view.from, view.to).flatMap((packet) =>
                packet.bunches.filter(matches).map((bunch) => ({ lane, packet, bunch })),
            ),
        )
        .sort((a, b) => a.packet.tick - b.packet.tick);
}

/**
 * @param {App} app
 * @param {string} query
 */
function findIncidents({ match, view }, query) {
    return match.lanes
        .flatMap((lane) => lane.incidents.map((incident) => ({ lane, ...incident })))
        .filter(({ tick }) => tick >= Math.floor(view.from) && tick < view.to)
        .filter(({ kind, text, guid }) => `#${guid}` === query || `${kind} ${text}`.toLowerCase().includes(query))
        .sort((a, b) => a.tick - b.tick);
}

/**
 * @param {App} app
 * @param {Incident & {lane: Lane}} incident
 */
function foundIncident({ view, update }, { lane, tick, kind, text, row }) {
    const made = button(
        `row item found-incident${lane === view.lane && tick === view.tick ? ' selected' : ''}`,
        () => update({ lane, tick, ...(row ? { tab: 'graph', focus: row, filter: '' } : {}) }),
        span('size', String(tick)),
        span('tag differing', kind),
        span('grow', brief(text)),
    );
    return withId(`${lane.conn} ${tick} ${text}`, made);
}

/**
 * What to offer when nothing is found. `why` may know the cause, such as a class that no module lists.
 * @param {App} app
 */
function nothingFoundRows({ match, view, rowActions }) {
    const subject = { question: view.query.trim(), client: view.lane.name, tick: match.last };
    return [
        element('p', 'empty', 'Nothing found in the ticks shown.'),
        ...rowActions.map(({ label, run }) =>
            button('row item link ask', () => run(subject), span('grow', `Ask ${label} about ${subject.question}`)),
        ),
    ];
}

/**
 * @param {App} app
 * @param {Changed} changed
 */
export function renderResults(app, changed) {
    const query = app.view.query.trim().toLowerCase();
    const range = parseRange(app.match, query);
    if (!query || range) {
        const rows = range ? [button('row item link', () => showRange(app, range), `Show ticks ${query}`)] : [];
        fill(
            'results',
            rows,
            'Search for a path, a class, a #GUID, a property, an RPC, a value, or a word such as "refused".',
        );
        return;
    }
    const objects = findObjects(app.match, query);
    const incidents = findIncidents(app, query);
    const places = findBunches(app, query, objects);
    const isNew = changed('query');
    const short = { size: objectsOnPage, reveal: isNew ? 0 : undefined, redraw: () => renderResults(app, () => false) };
    /** @type {(count: number, noun: string, scope?: string) => HTMLElement[]} */
    const heading = (count, noun, scope = '') => (count > 0 ? [element('h3', '', counted(count, noun), scope)] : []);
    const rows = [
        ...heading(objects.length, 'row', ' of the graph'),
        ...pageOfRows({ ...short, name: 'objects', items: objects, row: (found) => foundObject(app, found) }),
        ...heading(incidents.length, 'event', ' in the ticks shown'),
        ...pageOfRows({ ...short, name: 'events', items: incidents, row: (found) => foundIncident(app, found) }),
        ...heading(places.length, 'bunch', ' in the ticks shown'),
        ...bunchListRows(app, { name: 'found', places, wanted: query, isNew, redraw: short.redraw }),
    ];
    fill('results', rows.length > 0 ? rows : nothingFoundRows(app));
    if (isNew) byId('results').scrollTop = 0;
}
