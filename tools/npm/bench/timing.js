/**
 * Runs the functions in alternating turns for so many seconds, and gives the shortest time of each, in seconds.
 * @type {(runners: (() => Promise<unknown>)[], seconds: number) => Promise<number[]>}
 */
export async function shortestTimes(runners, seconds) {
    const best = runners.map(() => Infinity);
    for (let turn = 0, end = performance.now() + 1000 * seconds; turn < 3 || performance.now() < end; turn++) {
        for (const [i, run] of runners.entries()) {
            const start = performance.now();
            await run();
            best[i] = Math.min(best[i], (performance.now() - start) / 1000);
        }
    }
    return best;
}
