#!/usr/bin/env bash
# Tell from speech who is talking, whether they are native, how proficient, and in what language.
#
#   ./run.sh                                                   the demo, on synthetic speech
#   ./run.sh --conf conf/folder.conf --corpus DIR --work DIR   your own folder of speakers
#   ./run.sh --conf conf/folder.conf --corpus TABLE --labels "accent age"   a table's columns
#
# Leaves results.tsv, report.html, scores/ and the model pack model/ in the work folder.
# Finished work is kept: the same command goes on from where it stopped.
set -euo pipefail
root=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

conf=conf/demo.conf # the corpus's settings
corpus=             # the corpus, for every conf but the demo's
work=work           # where everything is written
systems=            # only these systems or named sets, such as "gmm sv_mfcc" or cepstral
labels=             # learn only these columns, and verify no speakers
columns=            # which column holds what, such as "path=file, speaker=who"
audio=              # the folder of a table's files, if they are not beside or below it
stage=0             # start here; earlier stages are only checked to be up to date
stop_stage=9        # stop after this one
cmd=                # the job runner, instead of the one in cmd.sh
nj=$("$root/utils/cores.sh") # jobs at once
cuda_cmd=${cuda_cmd:-} # the runner of jobs on a GPU, if it is another
cuda_nj=${cuda_nj:-}   # how many of those, if not --nj

# shellcheck source=utils/parse_options.sh
. "$root/utils/parse_options.sh"
(($# == 0)) || refuse_option "'$1' is no option: --help lists them"
# shellcheck source=utils/stages.sh
. "$root/utils/stages.sh"
start_run # installs what is missing, enters the work folder and reads the conf

if stage 0 "Prepare the data"; then
  "$(voxcue step setting prepare)" ${corpus:+"$corpus"}
  if has_audio; then
    voxcue step fit-tasks
    voxcue step augment
    voxcue step fetch-models
    [[ ! $systems ]] || voxcue step keep-finished
  fi
fi

# conf/systems/ says what each system is. Each step below does its part of all that are on.
find_sets # background=(data/train data/train_augmented) and tested=(data/dev data/eval)
sets=("${background[@]}" "${tested[@]}")
dir=exp/verification
sides=(--sides "$dir/sides")

if stage 1 "Speech detection and cepstra" && has_trials; then
  steps/make_features.sh --used-only true "${sets[@]}" exp/streams
fi

if stage 2 "Train the English recogniser"; then
  spoken=asr_train
  [[ -d data/asr_train ]] || spoken=train # a pretrained recogniser then writes the transcripts
  if needed exp/asr --from-words-of $spoken; then
    steps/train_asr.sh data/$spoken exp/asr
  fi
fi

if stage 3 "Train the phone recognisers of other languages" && needed exp/recognizers; then
  steps/train_recognizers.sh exp/recognizers
fi

if stage 4 "Decode and align" && has_trials; then
  steps/decode_phones.sh "${sets[@]}" exp/asr exp/streams
  steps/align_words.sh "${sets[@]}" exp/asr exp/streams
  voxcue step word-errors exp/asr/word_errors
fi

if stage 5 "Representations: MLLR transforms, GMM statistics, counts and prosody" && has_trials; then
  steps/extract_mllr.sh "${sets[@]}" exp/asr exp/streams
  steps/extract_vectors.sh "${sets[@]}" exp/streams
fi

if stage 6 "Classify: channel, gender, nativeness, proficiency and language"; then
  voxcue step classify
  voxcue step compare-recognizers
fi

if ! has_audio && stage 7 "Verify: cosine or PLDA, score normalisation"; then
  voxcue step verify-vectors
elif stage 7 "Verify: NAP, SVMs and other back ends, score normalisation" && find_verifiers; then
  voxcue step describe-sides "${tested[@]}" $dir/sides
  steps/train_nap.sh "${on[@]}" "${sides[@]}" --dev data/dev "${background[@]}" exp/streams $dir/nap
  steps/apply_nap.sh "${on[@]}" data/train "${tested[@]}" exp/streams $dir/nap $dir/vectors
  steps/train_backends.sh "${on[@]}" data/train $dir/vectors $dir/nap $dir/systems
  steps/score_trials.sh "${on[@]}" "${sides[@]}" "${tested[@]}" $dir/vectors $dir/systems $dir/raw
  steps/normalise_scores.sh "${on[@]}" "${sides[@]}" "${tested[@]}" \
    $dir/systems $dir/raw $dir/normalised
fi

if stage 8 "Calibrate, combine and measure" && find_verifiers; then
  steps/fuse_scores.sh "${on[@]}" "${sides[@]}" "${tested[@]}" $dir/normalised $dir scores
fi

if stage 9 "Model pack and report"; then
  voxcue step pack
  voxcue step gather exp/asr exp/recognizers
  voxcue step report
fi

finish_stage
