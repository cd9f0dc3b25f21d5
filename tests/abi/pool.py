"""Two pools of mpi4py in turn, in its default mode: each spawns as many workers as there are free slots."""
from mpi4py import MPI
from mpi4py.futures import MPIPoolExecutor


def square(number):
    return number * number


def describe_worker():
    return f"{MPI.COMM_WORLD.size} workers on {MPI.Get_library_version().split()[0]}"


if __name__ == "__main__":
    for _ in range(2):
        with MPIPoolExecutor() as pool:
            print(pool.submit(describe_worker).result(), "summed", sum(pool.map(square, range(100))))
