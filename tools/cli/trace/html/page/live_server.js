// Asks the server that has served this page. docs/live-inspector.md lists the requests.

/** @typedef {{manager: string, subsystem: string, seconds: number}} ProfileEntry */

/**
 * @typedef {object} ServerStatus
 * @property {string} server It differs for each process.
 * @property {string} state
 * @property {boolean} stalled
 * @property {number} tick
 * @property {number} first_tick The oldest in the trace buffer.
 * @property {number} clients
 * @property {number} [profile_ticks]
 * @property {ProfileEntry[]} [profile]
 */

/** A server that is frozen or cut off never closes the connection. Decoding a large piece may take some seconds. */
const statusPatience = 15_000;
const dataPatience = 120_000;

export class ServerUnreachable extends Error {}

/** The server has answered with an error. */
export class ServerRefusal extends Error {
    /**
     * @param {number} status
     * @param {string} text
     */
    constructor(status, text) {
        super(text.trim() || `the server answered ${status}`);
        this.isBusy = status === 503;
    }
}

/**
 * @param {string} path
 * @param {Record<string, string | number | undefined>} parameters
 * @param {number} patience In milliseconds.
 */
async function askServer(path, parameters, patience) {
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(parameters)) {
        if (value !== undefined) query.set(name, String(value));
    }
    /** @param {unknown} cause */
    const giveUp = (cause) => {
        throw new ServerUnreachable('the server does not answer', { cause });
    };
    const options = { headers: { 'X-Sheaf-Inspector': '1' }, signal: AbortSignal.timeout(patience) };
    const response = await fetch(`${path}?${query}`, options).catch(giveUp);
    const text = await response.text().catch(giveUp);
    if (!response.ok) throw new ServerRefusal(response.status, text);
    return text;
}

/**
 * @param {boolean} withProfile The server measures it only while a page asks.
 * @returns {Promise<ServerStatus>}
 */
export async function fetchStatus(withProfile) {
    return JSON.parse(await askServer('status', { profile: withProfile ? 1 : undefined }, statusPatience));
}

/**
 * @param {{after?: string, until?: number, conn?: number}} wanted
 * @returns {Promise<{whole: boolean, next: string, data: string}>}
 */
export async function fetchPiece(wanted) {
    const text = await askServer('feed', wanted, dataPatience);
    const end = text.indexOf('\n');
    return { ...JSON.parse(text.slice(0, end)), data: text.slice(end + 1) };
}

/** @param {Subject} subject */
export async function fetchWhy({ question, client, tick }) {
    try {
        return (await askServer('why', { subject: question, client, at: tick }, dataPatience)).trimEnd();
    } catch (error) {
        if (error instanceof ServerRefusal) throw error;
        throw new Error('The server has gone, and only it can answer.', { cause: error });
    }
}
