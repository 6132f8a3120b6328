// The shapes that the modules share. The records are those of docs/traces.md, and those that `sheaf-trace html` adds.

/** @typedef {{offset: number, bits: number, what: string, guid?: number, name?: string}} Span */
/** @typedef {{bits: number, hex?: string, spans?: Span[]}} Bits */
/** @typedef {{name: string, reliable?: boolean, args?: unknown, request?: number}} Call */
/** @typedef {{id: number, value: unknown, order?: number, keyed?: boolean}} ContainerElement */
/** @typedef {{replace: boolean, set: ContainerElement[], remove: number[]}} ContainerEdit */

/**
 * @typedef {object} Block
 * @property {number} guid
 * @property {string} [class]
 * @property {number} [bits]
 * @property {boolean} [created]
 * @property {boolean} [bound]
 * @property {boolean} [deleted]
 * @property {boolean} [hidden]
 * @property {boolean} [actor_is_outer]
 * @property {number} [outer]
 * @property {Record<string, unknown>} [properties]
 * @property {Call[]} [rpcs]
 */

/**
 * @typedef {object} Bunch
 * @property {number} actor
 * @property {number} bits
 * @property {number} [channel]
 * @property {boolean} [open]
 * @property {boolean} [reliable]
 * @property {boolean} [superseded]
 * @property {string | null} [close]
 * @property {{index: number, count: number}} [part]
 * @property {{id: number, parts: number, applied?: boolean}} [joint]
 * @property {{guid: number, name: string}[]} exports
 * @property {number} [archetype]
 * @property {Record<string, unknown>} [spawn]
 * @property {Block[]} blocks
 * @property {string} [hex]
 * @property {Span[]} [spans]
 * @property {Bits} [body]
 */

/**
 * @typedef {object} Packet
 * @property {number} conn
 * @property {boolean} down Whether it went from the server to the client.
 * @property {number} number
 * @property {number} tick
 * @property {number} bytes
 * @property {number | undefined} overhead In bits. Undefined if the trace has no record of the packet itself.
 * @property {Bunch[]} bunches
 * @property {'' | 'acked' | 'lost' | 'missing'} status `missing` is a gap in the numbers that a receiver read.
 * @property {boolean} read Whether the receiver's trace has it.
 */

/**
 * @typedef {object} Facts
 * @property {string} [class]
 * @property {string} [path]
 * @property {string} [kind]
 * @property {number} [outer]
 * @property {number} [actor]
 * @property {number | null} [collection]
 * @property {boolean} [replicates]
 * @property {string} [reason]
 * @property {string} [blocker]
 */

/**
 * @typedef {object} Edit A step in the graph's history, as in graph_edit.hpp.
 * @property {number} tick
 * @property {string} key
 * @property {'reset' | 'remove'} [kind]
 * @property {Facts} [facts]
 * @property {Record<string, unknown>} [values]
 */

/** @typedef {{tick: number, value: unknown}} Held A container's value is a Map of its ContainerElements by id. */
/** @typedef {{tick: number, facts: Facts, values: Map<string, Held>}} Entry */
/** @typedef {{edits: Edit[], applied: number, tick: number, entries: Map<string, Entry>}} Layer */

/**
 * @typedef {object} Trace
 * @property {string} file
 * @property {boolean} isServer
 * @property {string} client
 * @property {number} rate
 * @property {boolean} isPartial Whether it was filtered, or was off for a time.
 * @property {number} first
 * @property {number} last
 * @property {Map<string, Packet>} packets
 * @property {Map<number, {name: string, left?: number}>} connections
 * @property {Map<string, Layer>} layers By the layer's name and the connection.
 * @property {{tick: number, conn: number, guid: number, rpc: string, reason: string}[]} refusals
 */

/** @typedef {{conn: number, name: string, left?: number, client?: Trace, packets: Packet[]}} Lane One connection. */
/** @typedef {Map<number, {path: string, class: string}>} Names */

/**
 * @typedef {object} Match
 * @property {Trace[]} traces
 * @property {Trace | undefined} server
 * @property {Lane[]} lanes
 * @property {Names} names
 * @property {number} first
 * @property {number} last
 * @property {number} rate
 */

/**
 * @typedef {object} View What the user has chosen.
 * @property {number} from The timeline's left edge, in ticks.
 * @property {number} to Its right edge.
 * @property {number} tick
 * @property {Lane} lane
 * @property {Packet | undefined} packet
 * @property {Bunch | undefined} bunch
 * @property {Block | undefined} block
 * @property {string} tab
 * @property {string} query
 * @property {string} focus The key of the object to show in the graph.
 */

/** @typedef {{match: Match, view: View, update: (changes: Partial<View>) => void}} App */
/** @typedef {'same' | 'differs' | 'withheld' | 'default'} Verdict */
/** @typedef {{name: string, server: string, client: string, verdict: Verdict, note: string}} PropertyRow */

/**
 * @typedef {object} GraphNode One object on both sides.
 * @property {string} key
 * @property {Facts} facts
 * @property {boolean} onServer
 * @property {boolean} onClient
 * @property {Verdict} verdict
 * @property {string} note
 * @property {PropertyRow[]} properties
 * @property {GraphNode[]} children
 */
