// The first half of argmax: each workgroup's best, as one alone would be slow to read all logits.
@group(0) @binding(0) var<storage> logits: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> shortlist: array<Candidate>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let quad = min(group.x * LANES + lane, arrayLength(&logits) - 1u);
  let four = logits[quad];
  var best = Candidate(LOWEST, 0u);
  for (var i = 0u; i < 4u; i++) {
    if (four[i] > best.logit) { best = Candidate(four[i], 4u * quad + i); }
  }
  best = workgroupBest(lane, best);
  if (lane == 0u) { shortlist[group.x] = best; }
}
