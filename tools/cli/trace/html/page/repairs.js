// Links a lost packet to the packets that made up for it, and those back to it.
import { button, element, withId } from './dom.js';
import { isLost } from './match.js';
import { brief, counted, nameOf } from './text.js';
import { packetKey } from './trace.js';

/**
 * What a packet carried in vain, as `sheaf-trace diff` finds it.
 * @param {Match} match
 * @param {Packet} packet
 */
function lostChangesOf(match, packet) {
    const key = packetKey(packet.conn, packet.down, packet.number);
    return match.traces.map((trace) => trace.repairs.get(key)).find(Boolean) ?? [];
}

/**
 * @param {LostChange} change
 * @param {Packet} packet
 */
function outcomeText({ outcome, by }, packet) {
    if (outcome === 'dropped') return 'Unreliable, so gone';
    if (outcome === 'missing') return 'Not repaired in this trace';
    if (!by) return 'Hidden since';
    if (outcome === 'moot') return `The object went at tick ${by.tick}, in packet ${by.packet}`;
    return `Repaired ${counted(Math.max(0, by.tick - packet.tick), 'tick')} later by packet ${by.packet}`;
}

/**
 * A line that leads to a packet, if the page has that.
 * @param {App} app
 * @param {string} classes
 * @param {string[]} texts
 * @param {Packet | undefined} packet
 * @param {number | undefined} actor
 */
function packetLink({ update }, classes, [heading, detail], packet, actor) {
    const lines = [element('div', '', heading), element('div', 'faint cut', brief(detail, 2000))];
    if (!packet) return element('div', 'story', ...lines);
    const bunch = packet.bunches.find((each) => each.actor === actor);
    const go = () => update({ tick: packet.tick, packet, bunch });
    return withId('repair', button(`story link item ${classes}`, go, ...lines));
}

/**
 * @param {Names} names
 * @param {LostChange[]} changes
 */
function changesText(names, changes) {
    const parts = changes.map(({ guid, name }, at) =>
        guid === changes[at - 1]?.guid ? `, ${name}` : `${at > 0 ? '; ' : ''}${nameOf(names, guid)}: ${name}`,
    );
    return parts.join('');
}

/**
 * A line for each fate of what a packet lost, and for each lost packet that it repairs.
 * @param {App} app
 * @param {Packet} packet
 */
export function repairRows(app, packet) {
    const { match, view } = app;
    const sameWay = view.lane.packets.filter((each) => each.down === packet.down);
    /** @type {Map<string, LostChange[]>} */
    const fates = new Map();
    for (const change of lostChangesOf(match, packet)) {
        const text = outcomeText(change, packet);
        if (!fates.get(text)?.push(change)) fates.set(text, [change]);
    }
    const rows = [...fates].map(([text, changes]) => {
        const { by } = changes.find((change) => change.actor === view.bunch?.actor) ?? changes[0];
        const repair = sameWay.find((each) => each.number === by?.packet);
        return packetLink(app, 'repair', [text, changesText(match.names, changes)], repair, by?.actor);
    });
    if (rows.length > 0 && !isLost(packet)) rows.unshift(element('div', 'story', 'It came after a newer packet.'));
    if (rows.length === 0 && packet.status === 'lost' && packet.bunches.length > 0) {
        const text = packet.read
            ? 'It arrived, but the sender had given it up.'
            : 'It held nothing that the receiver lacked.';
        rows.push(element('div', 'story', text));
    }

    for (const earlier of sameWay.filter((each) => each.number < packet.number)) {
        const changes = lostChangesOf(match, earlier).filter(
            ({ outcome, by }) => outcome === 'repaired' && by?.packet === packet.number,
        );
        if (changes.length === 0) continue;
        const texts = [`Repairs packet ${earlier.number} of tick ${earlier.tick}`, changesText(match.names, changes)];
        rows.push(packetLink(app, 'repaired', texts, earlier, changes[0].actor));
    }
    return rows;
}
