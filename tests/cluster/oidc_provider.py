"""The mock provider, on loopback. For a few subjects it answers as Entra ID does, or as a provider at fault would."""

import base64
import json
import os
import sys

import flask
import oidc_provider_mock

app = oidc_provider_mock.app()
EXPIRED = {"error": "invalid_client", "error_description": "AADSTS7000222: The keys of Grace's app are expired."}


@app.after_request
def vary(response):
    answer = response.get_json(silent=True) or {}
    if flask.request.path == "/userinfo" and answer["sub"].startswith("entra"):
        return flask.jsonify({name: answer[name] for name in ("sub", "name", "email") if name in answer})
    if flask.request.path == "/userinfo" and answer["sub"] == "mixed-up":
        return flask.jsonify(answer | {"sub": "first"})
    if "id_token" in answer:
        header, payload, signature = answer["id_token"].split(".")
        claims = json.loads(base64.urlsafe_b64decode(payload + "=="))
        if claims["sub"] == "expired-secret":
            return flask.make_response(EXPIRED, 401)
        if claims["sub"] == "other-tenant":
            payload = base64.urlsafe_b64encode(json.dumps(claims | {"iss": f"{claims['iss']}/other"}).encode())
            return flask.jsonify(answer | {"id_token": f"{header}.{payload.decode().rstrip('=')}.{signature}"})
    return response


if __name__ == "__main__":
    os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"  # As the mock's own command does, for plain HTTP.
    app.run("127.0.0.1", int(sys.argv[1]))
