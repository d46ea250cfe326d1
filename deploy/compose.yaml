# Flink on one machine. DATA is a folder that holds the inputs and the output; workers see it at the same path.
#   DATA=$PWD/data docker compose --file deploy/compose.yaml up --build
name: castlist

x-flink: &flink
  image: flink:1.19-java17
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 2
      taskmanager.memory.process.size: 4g
      restart-strategy.type: fixed-delay
      restart-strategy.fixed-delay.attempts: 3

services:
  jobmanager:
    <<: *flink
    command: jobmanager
    ports: ["127.0.0.1:8081:8081"]

  taskmanager:
    <<: *flink
    command: taskmanager
    depends_on: [jobmanager]
    volumes: ["artifacts:/tmp/beam-artifact-staging"]

  # Beam's workers and their TaskManager find each other on localhost.
  workers:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: ["--worker_pool"]
    network_mode: service:taskmanager
    volumes: ["${DATA:?set DATA to the folder of the inputs and the output}:${DATA}"]

  jobserver:
    image: apache/beam_flink1.19_job_server:2.70.0
    command: ["--flink-master=jobmanager:8081"]
    depends_on: [jobmanager]
    ports: ["127.0.0.1:8098:8098", "127.0.0.1:8099:8099"]
    volumes: ["artifacts:/tmp/beam-artifact-staging"]

volumes:
  artifacts:
