"""Writes that take too long for a request, and so run in a worker.

Submitting, approving and purging each begin by offering their work to `handing_over`. If that takes it, a worker makes
the same call with the same arguments, and the caller gets the same result or refusal as if it had done the work itself.
Outside a request, as in a command or in a worker, nothing is handed over.
"""
