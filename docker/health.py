"""The image's health check: fail unless the server in this container answers."""

import os
import sys
from http.client import HTTPConnection

connection = HTTPConnection("127.0.0.1", int(os.environ["REPLAN_PORT"]), timeout=4)
connection.request("GET", "/health")
sys.exit(connection.getresponse().status != 200)
