"""Single-threaded dense linear algebra."""

from threadpoolctl import threadpool_limits


def limit_blas_threads() -> threadpool_limits:
    """Return a context manager that limits BLAS to one thread.

    BLAS threads busy-wait, which is slow under load, and their number changes the rounding.
    """
    return threadpool_limits(1, "blas")
