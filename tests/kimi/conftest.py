from tandem_http.testing import context, stub  # noqa: F401
