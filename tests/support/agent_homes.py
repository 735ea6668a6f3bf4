"""Pointing Kimi Code, Gemini CLI and OpenCode at the mock model, as a user who has signed in."""

import json

from tests.support.world import API_KEY


def use_kimi(world):
    model = 'provider = "mock"\nmax_context_size = 200000\ncapabilities = ["thinking", "tool_use"]\n'
    model += 'support_efforts = ["low", "medium", "high"]\n'
    world.env |= {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
    return world.write(
        ".kimi-code/config.toml",
        'default_model = "usual"\n'
        f'[providers.mock]\ntype = "anthropic"\nbase_url = "{world.model_url}"\napi_key = "{API_KEY}"\n'
        f'[models.usual]\nmodel = "mock-usual"\n{model}[models.other]\nmodel = "mock-other"\n{model}',
    )


def use_gemini(world):
    world.env |= {"GEMINI_API_KEY": API_KEY, "GOOGLE_GEMINI_BASE_URL": world.model_url}
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": "gemini-2.5-flash"},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return world.write(".gemini/settings.json", json.dumps(settings))


def use_opencode(world):
    world.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
    settings = {
        "$schema": "https://opencode.ai/config.json",
        "model": "anthropic/claude-haiku-4-5",
        "provider": {"anthropic": {"options": {"baseURL": f"{world.model_url}/v1", "apiKey": API_KEY}}},
    }
    return world.write(".config/opencode/opencode.json", json.dumps(settings))
