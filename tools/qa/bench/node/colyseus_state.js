// The scene's state as Colyseus declares it.
import { schema, t } from '@colyseus/schema';

export const Walker = schema(
    {
        x: t.uint32(),
        y: t.uint32(),
        z: t.uint16(),
        yaw: t.uint8(),
        health: t.uint8(),
        team: t.uint8(),
        name: t.string(),
    },
    'Walker',
);

const OpenField = schema({ walkers: t.map(Walker) }, 'OpenField');
const ViewedField = schema({ walkers: t.map(Walker).view() }, 'ViewedField');

/**
 * The key of a walker is its number in the transcript.
 * @param {boolean} hasViews
 */
export function makeField(hasViews) {
    return hasViews ? new ViewedField() : new OpenField();
}

/** This process's user and system time so far, over all threads. */
export function cpuMs() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
}
