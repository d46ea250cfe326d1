#!/bin/sh
# Runs any castlist job on Dataflow. Flags that you add outrank those below.
#
#   PROJECT=my-project REGION=europe-west4 WORKER_ACCOUNT=castlist@my-project.iam.gserviceaccount.com \
#     deploy/dataflow.sh run gs://videos/shards --people people.csv --output gs://results/first
#
# IMAGE names a build of deploy/Dockerfile. Without it, each worker installs castlist and its libraries when it starts.
# docs/clusters.md lists the roles that WORKER_ACCOUNT needs.
set -eu

command=${1:?give a castlist command, such as run}
shift

exec castlist "$command" \
    --runner=DataflowRunner \
    --project="${PROJECT:?set PROJECT}" \
    --region="${REGION:?set REGION}" \
    --service_account_email="${WORKER_ACCOUNT:?set WORKER_ACCOUNT}" \
    --machine_type=n2d-standard-8 \
    --number_of_worker_harness_threads=1 \
    --disk_size_gb=100 \
    --max_num_workers=10 \
    ${IMAGE:+"--sdk_container_image=$IMAGE" --sdk_location=container} \
    "$@"
