// Checks the queries of queries.rs under Node.js.
//
// usage: node run.mjs BINDINGS.js

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const queries = createRequire(import.meta.url)(resolve(process.argv[2]));

assert.match(queries.get_instruction_set(), /WasmSimd128/);
assert.deepEqual([4, 6, 8, 9].map((size) => queries.count_queens(size)), ["2", "4", "92", "352"]);

const rows = [...queries.solve_queens(12)];
for (const slope of [-1, 0, 1]) {
  assert.equal(new Set(rows.map((row, column) => row + slope * column)).size, 12);
}

assert.equal(queries.count_colourings(6000), String(3n << 5999n));
assert.equal(queries.find_least_factor(1009n * 10_000_000_019n), 1009n);
assert.equal(queries.count_pairs_with_sum(65_536, 131_000n), "71");
assert.equal(queries.count_wide_permutations(), "6 6");
assert.equal(queries.minimize_makespan(5, 10n ** 10n), 5n * 10n ** 10n);

const start = performance.now();
assert.ok(queries.count_until_timeout(100) && performance.now() - start >= 99);
console.log(`${process.argv[2]} passed`);
