# shellcheck shell=bash
# shellcheck disable=SC2154  # the script that sources this sets dir, lang, pieces, nj and train_cmd
# What the GMM-HMM steps share. They work in $dir, on its $pieces pieces of data.

silence=1 # in every language directory that voxcue makes
piece=$dir/pieces/JOB
runner=$(voxcue step runner -- "$train_cmd")
submit() { OMP_NUM_THREADS=1 eval "$runner" '"$@"'; }

# one_job NAME COMMAND... runs COMMAND once; each_piece runs it for every piece, as JOB.
one_job() { submit "$dir/log/$1.log" "${@:2}"; }
each_piece() { submit --max-jobs-run "$nj" JOB=1:"$pieces" "$dir/log/$1.JOB.log" "${@:2}"; }

# every NAME lists each piece's file of that name, in a fixed order.
every() { seq -f "$dir/pieces/%g/$1" "$pieces"; }

# features MODEL_DIR prints the pipeline that makes a piece's frames for that model, unadapted.
features() {
  local pipeline
  pipeline="ark:add-deltas $(<"$1/delta_opts") scp:$piece/feats.scp ark:- |"
  [[ ! -f $1/final.mat ]] || pipeline+=" transform-feats $1/final.mat ark:- ark:- |"
  echo "$pipeline"
}

# with_fmllr PIPELINE adds each speaker's transform. Speakers who have none keep their frames.
with_fmllr() {
  echo "$1 transform-feats --utt2spk=ark:$piece/utt2spk ark:$piece/fmllr ark:- ark:- |"
}

# The alignments as posteriors, without the silence that would swamp a transform's statistics.
speech_posteriors() {
  echo "ark:ali-to-post ark:$piece/ali ark:- | weight-silence-post 0 $silence $1 ark:- ark:- |"
}

# compile_graphs TREE MODEL makes a graph of each transcript.
compile_graphs() {
  each_piece compile compile-train-graphs "$1" "$2" "$lang/L.fst" \
    "ark:$piece/text" "ark:$piece/graphs"
}

# align MODEL PIPELINE aligns the compiled graphs.
align() {
  each_piece align gmm-align-compiled --acoustic-scale=0.1 --self-loop-scale=0.1 \
    --beam=8 --retry-beam=40 "$1" "ark:$piece/graphs" "$2" "ark:$piece/ali"
}
