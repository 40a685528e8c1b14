"""The newest spec of each real product in the corpus."""

import tarfile

PRODUCTS = {
    "Box": "box.json.gz",
    "DigitalOcean": "digitalocean.tar.gz",
    "Discord": "discord.json.gz",
    "Docker": "docker-engine.yaml.gz",
    "Gitea": "gitea-1.25.5.json.gz",
    "GitHub": "github-2026-10.json.gz",
    "Kinto": "kinto-26.5.0.json",
    "Kubernetes": "kubernetes-batch-v1.json.gz",
    "Meilisearch": "meilisearch.json.gz",
    "Notion": "notion.json",
    "OpenAI": "openai.yaml.gz",
    "Qdrant": "qdrant.json.gz",
    "Slack": "slack-web.json.gz",
    "Stripe": "stripe-2023-09.yaml.gz",
    "Twilio": "twilio-api-v2010-2026-04.json.gz",
}


def spec_file(corpus, product, scratch):
    """A spec of many files is unpacked into `scratch`."""
    path = corpus / PRODUCTS[product]
    if not path.name.endswith(".tar.gz"):
        return path
    with tarfile.open(path) as archive:
        archive.extractall(scratch, filter="data")
    return next(scratch.rglob("DigitalOcean-public.v2.yaml"))
