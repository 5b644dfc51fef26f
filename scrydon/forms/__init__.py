"""One rule for every form: it saves only what was changed, refuses when what the person saw is no longer so, keeps
what they typed, and does its work once however often it is sent.

A form that is sent with POST starts with `{% csrf_token %}{% once %}`; see `repeats`. If it edits something that
exists, or acts on something that the page shows, it also has `{% shown … %}`; see `stale`.
"""
