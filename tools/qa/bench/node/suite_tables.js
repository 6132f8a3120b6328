// The suite's results as Markdown.

/** @import { Results, Run } from './suite_runs.js' */

/**
 * To three digits, since runs differ by more than a fourth would tell.
 * @param {number | undefined} number
 */
export function rounded(number) {
    return number === undefined || Number.isNaN(number)
        ? ''
        : number.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

/** @param {string[][]} rows The first is the head. */
function table([head, ...rows]) {
    const line = (/** @type {string[]} */ cells) => `| ${cells.join(' | ')} |`;
    return [line(head), `|---|${'--:|'.repeat(head.length - 1)}`, ...rows.map(line)].join('\n');
}

/** @type {(part?: number, whole?: number) => string} */
const times = (part, whole) => (part && whole ? `${(part / whole).toFixed(2)}×` : '');
/** @type {(runs: number[]) => string} */
const spread = (runs) =>
    runs.length > 1 ? `${rounded(Math.min(...runs))} to ${rounded(Math.max(...runs))}` : 'one run';

/**
 * @param {Run[]} scenes
 * @param {Record<string, (run: Run) => string>} rows By title.
 */
function byScene(scenes, rows) {
    const body = Object.entries(rows).map(([title, cell]) => [title, ...scenes.map(cell)]);
    return table([['', ...scenes.map((run) => `\`${run.scene}\``)], ...body]);
}

/** @type {(contender: 'sheaf' | 'enet_floor' | 'colyseus', key: string) => (run: Run) => string} */
const figure = (contender, key) => (run) => rounded(run[contender]?.[key]);

/**
 * @param {string} title
 * @param {[string, Run][]} runs The first is what the others are compared with.
 */
function againstFirst(title, runs) {
    const base = runs[0][1].sheaf;
    const rows = runs.map(([name, { sheaf }]) => [
        name,
        rounded(sheaf.cpu_ms),
        spread(sheaf.cpu_ms_runs),
        times(sheaf.cpu_ms, base.cpu_ms),
        rounded(sheaf.bytes_per_update),
        times(sheaf.bytes_per_update, base.bytes_per_update),
    ]);
    return table([[title, 'CPU, ms', 'Over the runs', 'To the first', 'Bytes an update', 'To the first'], ...rows]);
}

/** @param {number} nanoseconds */
function duration(nanoseconds) {
    if (nanoseconds >= 1e6) return `${rounded(nanoseconds / 1e6)} ms`;
    return nanoseconds >= 1e3 ? `${rounded(nanoseconds / 1e3)} µs` : `${rounded(nanoseconds)} ns`;
}

/** @param {import('./suite_runs.js').Microbenchmark[]} runs Each operation at its smaller size, then at its larger. */
function bulkTable(runs) {
    const totals = runs.map(({ name, nanoseconds }) => {
        const [operation, size] = name.replace('Bulk: ', '').split('/');
        return { operation, size: Number(size), time: nanoseconds * Number(size) };
    });
    const rows = [['', `N = ${rounded(totals[0].size)}`, `N = ${rounded(totals[1].size)}`, 'Growth']];
    for (let index = 0; index < totals.length; index += 2) {
        const [small, large] = totals.slice(index, index + 2);
        const growth = `${(large.time / small.time).toFixed(1)}×`;
        rows.push([small.operation, duration(small.time), duration(large.time), growth]);
    }
    return table(rows);
}

/**
 * @param {Results} results
 * @returns {Record<string, string>} By the name of its place on the page.
 */
export function sectionsOf(results) {
    const { machine, scenes } = results;
    const size = (/** @type {Run} */ run) =>
        `${rounded(run.actors)} actors, ${rounded(run.clients)} clients, ${rounded(run.changes)} moves`;
    return {
        chart: "![Sheaf's CPU and bytes beside those of Colyseus and bare ENet](images/performance.svg)",
        comparison: byScene(scenes, {
            'Server CPU, ms: **Sheaf**': figure('sheaf', 'cpu_ms'),
            'Server CPU, ms: Colyseus': figure('colyseus', 'cpu_ms'),
            'Server CPU, ms: ENet floor': figure('enet_floor', 'cpu_ms'),
            "Colyseus's CPU over Sheaf's": (run) => times(run.colyseus?.cpu_ms, run.sheaf.cpu_ms),
            "Sheaf's CPU over the floor": (run) => times(run.sheaf.cpu_ms, run.enet_floor?.cpu_ms),
            'Bytes an update: **Sheaf**': figure('sheaf', 'bytes_per_update'),
            'Bytes an update: Colyseus': figure('colyseus', 'bytes_per_update'),
        }),
        details: byScene(scenes, {
            'Server CPU over the runs, ms': (run) => spread(run.sheaf.cpu_ms_runs),
            'Median tick, ms': figure('sheaf', 'median_tick_ms'),
            '99th percentile, ms': figure('sheaf', 'p99_tick_ms'),
            "Server's ticks a second": figure('sheaf', 'tick_rate'),
            "Server's peak memory, MiB": figure('sheaf', 'rss_mib'),
            "Server's allocations": figure('sheaf', 'allocations'),
            'Updates delivered': figure('sheaf', 'updates'),
            'Datagrams sent': figure('sheaf', 'datagrams_sent'),
            'Datagrams received': figure('sheaf', 'datagrams_received'),
            "One client's CPU, ms": figure('sheaf', 'client_cpu_ms'),
            "One Colyseus client's CPU, ms": figure('colyseus', 'client_cpu_ms'),
            "A client's ticks a second": figure('sheaf', 'client_tick_rate'),
        }),
        growth: againstFirst(
            'Each sees all',
            results.growth.map((run) => [size(run), run]),
        ),
        conditions: againstFirst('`broadcast`', [
            ['As it is', scenes[0]],
            ['100 ms round trip, 5% loss each way', results.poor_link],
            [`Tracing everything, ${rounded(results.trace_mib)} MiB a run`, results.traced],
        ]),
        microbenchmarks: table([
            ['', 'CPU'],
            ...results.microbenchmarks.map(({ name, nanoseconds }) => [
                name.replace(/\S+\(\)/, '`$&`'),
                duration(nanoseconds),
            ]),
        ]),
        bulk: bulkTable(results.bulk),
        machine: [
            `- ${machine.processor}, ${machine.cores} cores, ${machine.memory_gib} GiB`,
            `- ${machine.system}; ${machine.compiler} at \`-O2\`; Node ${machine.node}`,
            `- Medians of ${scenes[0].runs} runs, each of ${results.ticks} ticks after ${results.warm_up_ticks} of warm-up`,
        ].join('\n'),
    };
}

/**
 * Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->` for each section.
 * @param {string} page
 * @param {Record<string, string>} sections
 */
export function fillPage(page, sections) {
    for (const [name, text] of Object.entries(sections)) {
        const place = new RegExp(`<!-- ${name} -->[^]*<!-- /${name} -->`);
        if (!place.test(page)) throw new Error(`the page has no place for ${name}`);
        page = page.replace(place, () => `<!-- ${name} -->\n\n${text}\n\n<!-- /${name} -->`);
    }
    return page;
}
