// Finds objects by path, class or GUID, and bunches by the properties, calls and values that they carry.
import { button, element, fill, span } from './dom.js';
import { isLost } from './match.js';
import { brief, bunchVerb, callText, counted, nameOf, valueText } from './text.js';

const mostObjectsFound = 20;
const mostBunchesFound = 200;
/** @type {Map<Bunch, string>} */
const searchTexts = new Map();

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
 * @param {App} app
 * @param {number} guid
 */
function foundObject({ match, view, update }, guid) {
    const key = String(guid);
    const show = () => {
        // Go to a tick at which it exists, unless this is one.
        const edits =
            match.traces
                .flatMap((trace) => [...trace.layers].filter(([name]) => !name.startsWith('why')))
                .map(([, layer]) => layer.edits.filter((edit) => edit.key === key))
                .find((own) => own.length > 0) ?? [];
        const latest = edits.findLast((edit) => edit.tick <= view.tick);
        update({
            tab: 'graph',
            focus: key,
            tick: latest && latest.kind !== 'remove' ? view.tick : (edits[0]?.tick ?? view.tick),
        });
    };
    return button('row found-object', show, span('grow', match.names.get(guid)?.path), span('guid', `#${guid}`));
}

/**
 * @param {App} app
 * @param {string} query
 * @param {{lane: Lane, packet: Packet, bunch: Bunch}} place
 */
function foundBunch({ match, update }, query, { lane, packet, bunch }) {
    const line = linesOf(bunch).find(({ text }) => text.toLowerCase().includes(query));
    return button(
        'row found-bunch',
        () => update({ lane, tick: packet.tick, packet, bunch, block: line?.block }),
        span('size', String(packet.tick)),
        span(`who ${packet.down ? 'down' : 'up'}`, `${packet.down ? '↓' : '↑'} ${lane.name}`),
        span('grow mono', brief(line?.text ?? `${bunchVerb(bunch)} ${nameOf(match.names, bunch.actor)}`)),
        isLost(packet) && span('tag lost', 'lost'),
    );
}

/** @param {App} app */
export function renderResults(app) {
    const { match, view } = app;
    const query = view.query.trim().toLowerCase();
    if (!query) {
        fill('results', [], 'Search for a path, a class, a #GUID, a property, an RPC or a value.');
        return;
    }
    const isGuid = /^#\d+$/.test(query);
    const objects = [...match.names]
        .filter(([guid, known]) =>
            isGuid ? `#${guid}` === query : `${known.path}\n${known.class}`.toLowerCase().includes(query),
        )
        .map(([guid]) => guid);
    const guids = new Set(objects);
    /** @param {Bunch} bunch */
    const matches = (bunch) =>
        guids.has(bunch.actor) ||
        bunch.blocks.some((block) => guids.has(block.guid)) ||
        (!isGuid && searchTextOf(bunch).includes(query));
    const places = match.lanes
        .flatMap((lane) =>
            lane.packets.flatMap((packet) => packet.bunches.filter(matches).map((bunch) => ({ lane, packet, bunch }))),
        )
        .filter(({ packet }) => packet.tick >= Math.floor(view.from) && packet.tick < view.to)
        .sort((a, b) => a.packet.tick - b.packet.tick);

    /** @type {(count: number, noun: string, most: number, scope?: string) => HTMLElement[]} */
    const heading = (count, noun, most, scope = '') =>
        count > 0
            ? [element('h3', '', `${counted(count, noun)}${scope}${count > most ? `, the first ${most} listed` : ''}`)]
            : [];
    fill(
        'results',
        [
            ...heading(objects.length, 'object', mostObjectsFound),
            ...objects.slice(0, mostObjectsFound).map((guid) => foundObject(app, guid)),
            ...heading(places.length, 'bunch', mostBunchesFound, ' in the ticks shown'),
            ...places.slice(0, mostBunchesFound).map((place) => foundBunch(app, query, place)),
        ],
        'Nothing found in the ticks shown.',
    );
}
