// Appends the best token and moves on to it, so that the next step needs nothing from the host.
@group(0) @binding(0) var<storage> shortlist: array<Candidate>;
@group(0) @binding(1) var<storage, read_write> tokens: array<u32>;
@group(0) @binding(2) var<storage, read_write> progress: Progress;

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
  var best = Candidate(LOWEST, 0u);
  for (var i = lane; i < arrayLength(&shortlist); i += LANES) {
    if (shortlist[i].logit > best.logit) { best = shortlist[i]; }
  }
  best = workgroupBest(lane, best);
  if (lane == 0u) {
    let next = progress.length;
    tokens[next] = best.token;
    progress = Progress(next, next + 1u);
  }
}
