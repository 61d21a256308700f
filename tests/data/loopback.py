"""A server on 127.0.0.1 that answers as OpenML and UCI do, and fails on request."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

API = "/api/v1/xml/"
TASK_TYPES = ["Supervised Classification", "Supervised Regression", "Learning Curve"]
TASK_TYPES += ["Supervised Data Stream Classification", "Clustering"]
ERRORS = {"busy": 107, "private": 112, "unprocessed": 273, "broken": 745}


def as_sent(text):
    return text.encode(errors="surrogateescape")


def xml(root, body):
    return f'<oml:{root} xmlns:oml="http://openml.org/openml">{body}</oml:{root}>'


def tags(**values):
    return "".join(f"<oml:{tag}>{value}</oml:{tag}>" for tag, value in values.items())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        server.heard += f"{self.path}\n{self.headers}"
        body = server.replies.get(self.path)
        faults = server.faults.get(self.path)
        fault = faults.pop(0) if faults else None
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if server.only_reply:
            self.reply(*server.only_reply)
        elif fault == "drop":
            self.close_connection = True
        elif fault == "stall":
            server.closing.wait(20)
        elif fault == "overload":
            self.reply(200, "Database connection error. Usually due to high server load.")
        elif isinstance(fault, int):
            self.reply(fault, "<html><body>Try later<br></body></html>")
        elif fault in ERRORS:
            self.reply(412, xml("error", tags(code=ERRORS[fault], message=fault)))
        elif fault == "status 500":
            self.reply(200, json.dumps({"status": 500, "message": "Internal error"}))
        elif body is None and self.path.startswith("/api/dataset"):
            self.reply(200, json.dumps({"status": 404, "message": "Dataset not found"}))
        elif body is None:
            code, message = (372, "No results") if "/list/" in self.path else (111, "Unknown id")
            self.reply(412, xml("error", tags(code=code, message=message)))
        elif fault == "short":  # whole as far as HTTP can tell
            self.reply(200, body[: body.rindex("\n", 0, -9) + 1])
        elif fault == "page":
            self.reply(200, "<html>\n<body>Sign in to this network</body>\n</html>\n")
        else:
            server.closing.wait(fault if isinstance(fault, float) else 0)
            self.reply(200, body, sent=len(body) // 2 if fault in ("cut", "hang") else None)
            if fault == "hang":
                server.closing.wait(20)

    do_POST = do_PUT = do_GET

    def reply(self, status, body, sent=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(as_sent(body))))
        self.end_headers()
        self.wfile.write(as_sent(body)[:sent])

    def log_message(self, *_):
        pass


class Repository(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.faults, self.requests, self.only_reply = {}, {}, [], None
        self.heard = ""  # every request with its headers
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def add_dataset(self, number, name, arff, target="kind", **more):
        about = tags(
            id=number,
            name=name,
            version=1,
            description="Made up.",
            format="ARFF",
            licence="CC0",
            url=f"{self.url}/data/{number}.arff",
            default_target_attribute=target,
            md5_checksum=hashlib.md5(as_sent(arff)).hexdigest(),
            **more,
        )
        listing = f"data/list/status/active/data_name/{name}/limit/10000/offset/0"
        versions = (tags(did=did, name=name, version=1) for did in (number + 500, number))
        self.replies |= {
            f"{API}data/{number}": xml("data_set_description", about),
            API + listing: xml("data", "".join(tags(dataset=entry) for entry in versions)),
            f"/data/{number}.arff": arff,
        }

    def add_size(self, number, rows, columns):
        sizes = {"NumberOfInstances": float(rows), "NumberOfFeatures": float(columns)}
        body = "".join(tags(quality=tags(name=key, value=value)) for key, value in sizes.items())
        self.replies[f"{API}data/qualities/{number}"] = xml("data_qualities", body)

    def add_task(self, number, dataset, n_rows, target="kind", kind="Supervised Classification"):
        """Two repeats of three folds. Row r is tested in fold (r // (repeat + 1)) % 3."""
        stated = "".join(
            f'<oml:parameter name="number_{of}">{count}</oml:parameter>'
            for of, count in (("repeats", 2), ("folds", 3))
        )
        procedure = tags(type="crossvalidation", data_splits_url=f"{self.url}/splits/{number}")
        inputs = {
            "source_data": tags(data_set=tags(data_set_id=dataset, target_feature=target)),
            "estimation_procedure": tags(estimation_procedure=procedure + stated),
        }
        body = tags(task_id=number, task_type_id=TASK_TYPES.index(kind) + 1, task_type=kind)
        body += "".join(f'<oml:input name="{k}">{v}</oml:input>' for k, v in inputs.items())
        self.replies[f"{API}task/{number}"] = xml("task", body)
        self.replies[f"/splits/{number}"] = (
            "@relation splits\n@attribute type {TRAIN,TEST}\n@attribute rowid numeric\n"
            "@attribute repeat numeric\n@attribute fold numeric\n@data\n"
        ) + "".join(
            f"{'TEST' if row // (repeat + 1) % 3 == fold else 'TRAIN'},{row},{repeat},{fold}\n"
            for repeat in range(2)
            for fold in range(3)
            for row in range(n_rows)
        )

    def add_suite(self, number, tasks):
        body = tags(id=number, main_entity_type="task", name="Suite", description="Made up.")
        body += tags(status="active", creation_date="2020-01-01T00:00:00", creator=1)
        body += tags(tasks="".join(tags(task_id=task) for task in tasks))
        self.replies[f"{API}study/{number}"] = xml("study", body)

    def add_uci(self, number, name, csv, variables):
        data = {
            "uci_id": number,
            "name": name,
            "data_url": csv and f"{self.url}/static/{number}/data.csv",
            "variables": variables,
        }
        self.replies[f"/api/dataset?id={number}"] = json.dumps({"status": 200, "data": data})
        self.replies[f"/static/{number}/data.csv"] = csv
