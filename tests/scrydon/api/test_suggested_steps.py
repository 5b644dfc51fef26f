"""A draft's proposal has suggested steps, which a client may apply."""


def test_a_suggestion_is_applied_by_sending_its_steps(api, run_jobs):
    budget = "Team,Jan,Feb,Mar\nSales,10,12,14\nLegal,20,21,22\n"
    draft = "/drafts/" + api("POST /teams/finance/drafts", budget, status=201)["id"]
    run_jobs()
    before = api(f"GET {draft}")["proposal"]
    assert (before["rows"], before["suggestions"][0]["after"]["rows"][0]) == (2, ["Sales", "Jan", "10"])
    api(f"PUT {draft}/steps", {"steps": before["suggestions"][0]["steps"]})
    run_jobs()
    after = api(f"GET {draft}")["proposal"]
    assert (after["rows"], after["suggestions"]) == (6, [])
