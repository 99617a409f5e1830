"""A Dask scheduler with two worker processes, over a shared folder and over S3."""

import logging
import os
import signal
import socket

import pytest
import s3fs
import zstandard
from distributed import Client, LocalCluster
from moto.server import ThreadedMotoServer

from etl.dataset.location import locate
from etl.files import locks, paths
from etl.indexing.compact import compact
from etl.indexing.index import index
from etl.model.budget import MB, Budget
from etl.model.progress import Progress
from etl.sources.inputs import SAMPLE
from tests.games import games, pzstd

pytestmark = pytest.mark.heavy

GAMES = 4000


@pytest.fixture(scope="module")
def s3():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*server.get_host_and_port()))
        patch.setenv("AWS_ACCESS_KEY_ID", "test")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        (store := s3fs.S3FileSystem(use_listings_cache=False)).mkdir("bucket")
        yield store
    server.stop()


@pytest.fixture(scope="module")
def client(s3):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def local(new_bench):
    """The dump, and the local pool's dataset of it."""
    bench = new_bench()
    with zstandard.open(SAMPLE) as text:
        some = b"\n\n".join(text.read().split(b"\n\n")[: 2 * GAMES]) + b"\n\n"
    bench.dump = bench.file(pzstd(some, 1 << 16), "dump.pgn.zst")
    bench.index(bench.dump, min_games=2, budget=small(None))
    return bench


def small(client):
    return Budget(2, 4 * MB, MB, MB // 2, 300_000, 300_000, client and client.scheduler.address)


def same(a, b):
    return (a.rows(), a.table("games"), a.table("evals")) == (b.rows(), b.table("games"), b.table("evals"))


def test_one_dump_is_split_across_the_workers_and_gives_the_local_pools_rows(bench, local, client):
    def done():
        return client.run(lambda dask_worker: dask_worker.state.executed_count)

    before = done()
    bench.index(local.dump, min_games=2, budget=small(client))
    assert same(bench, local)
    assert all(count > before[worker] + 2 for worker, count in done().items())


@pytest.mark.parametrize("stage", ["Reading games", "Counting positions"])
def test_a_worker_killed_in_mid_run_changes_nothing(bench, local, client, stage):
    class Killer(Progress):
        def stage(self, name, *_, **__):
            self.is_due = name == stage

        def advance(self, *_):
            if self.is_due and victims:
                os.kill(victims.pop(), signal.SIGKILL)

    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())[:1]
    index(bench.root, [local.dump], min_games=2, budget=small(client), progress=Killer())
    assert not victims
    assert same(bench, local)


@pytest.mark.parametrize("min_games", [1, 2])
def test_a_limit_leaves_nothing_of_the_tasks_that_ran_ahead(bench, new_bench, local, client, min_games):
    bench.index(local.dump, limit=2500, min_games=min_games, budget=small(client))
    (reference := new_bench()).index(local.dump, limit=2500, min_games=min_games)
    assert same(bench, reference)
    assert not list(bench.root.glob(".work/run-*"))


def test_a_dump_in_s3_becomes_a_dataset_in_s3(bench, local, client, s3):
    s3.put_file(local.dump, "bucket/dumps/dump.pgn.zst")
    at = "--dataset", "s3://bucket/built"
    budget = Budget(2, 99 * MB, MB, 99 * MB, 9 * MB // 10, 9 * MB // 10, client.scheduler.address)
    index(locate(at[1]), [local.dump], limit=100, budget=Budget(1, MB, MB))
    assert index(locate(at[1]), ["s3://bucket/dumps"], budget=budget).games == GAMES - 100
    compact(locate(at[1]), min_games=2, budget=Budget(2, 99 * MB, MB))
    assert bench.json("explore", "--moves", "e4", *at) == local.json("explore", "--moves", "e4")
    bench.run("dataset", "pull", at[1])
    assert (bench.rows(), bench.table("games")) == (local.rows(), local.table("games"))
    assert len(s3.glob("bucket/built/**/*.parquet")) == len(list(bench.root.glob("**/*.parquet")))


@pytest.mark.parametrize("url", ["s3://bucket/exported", "s3://bucket/exported.zip", "memory://exported"])
def test_an_export_goes_to_any_store(bench, local, s3, url):
    local.run("dataset", "export", url)
    bench.run("dataset", "pull", url)
    assert same(bench, local)
    assert "exists already" in local.run("dataset", "export", url, status=2).stderr


def test_a_dataset_in_s3_has_one_writer_until_its_lease_lapses(bench, s3, monkeypatch):
    command = "index", bench.file(games("1. e4")), "--dataset", "s3://bucket/held"
    with locks.building(paths.path_of("s3://bucket/held/.work"), "index"):
        assert f"held by `tabiya index` (process {os.getpid()} on" in bench.run(*command, status=1).stderr
    s3.pipe("bucket/held/.work/holder", b"a killed command")
    assert "a killed command" in bench.run(*command, status=1).stderr
    monkeypatch.setattr(locks, "LAPSE_SECONDS", -1)
    assert bench.json(*command)["games"] == 1


def test_evals_from_the_cluster_are_the_local_pools(bench, new_bench, local, client, stockfish):
    command, reference = ("evals", "fill", "--positions", 12, "--nodes", 2000), new_bench()
    for each in bench, reference:
        each.index(local.dump, limit=200)
    assert bench.json(*command, "--scheduler", client.scheduler.address) == reference.json(*command)
    assert bench.table("evals") == reference.table("evals")


@pytest.mark.parametrize("is_another_programs", [False, True])
def test_no_scheduler_is_a_message(bench, monkeypatch, is_another_programs):
    monkeypatch.setattr("etl.tasks.cluster.CONNECT_SECONDS", 0.1)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if is_another_programs:
            port.listen()
        result = bench.run("index", "--sample", "--scheduler", "tcp://{}:{}".format(*port.getsockname()), status=1)
    assert "No Dask scheduler answers" in result.stderr
