package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/oauth2"

	"github.com/agentrepute/repute/internal/auth"
)

const maxUserBytes = 1 << 20

// GitHub returns github.com or an Enterprise server. It asks for no scope, and so for nothing private.
func GitHub(server *url.URL, client Client) *Provider {
	host := strings.ToLower(server.Host)
	service := gitHub{web: server.Scheme + "://" + host}
	service.api = service.web + "/api/v3"
	if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		service.api = "https://api." + host
	}
	return &Provider{"github", "GitHub", client, service}
}

type gitHub struct{ web, api string }

func (g gitHub) config(context.Context) (oauth2.Config, error) {
	return oauth2.Config{Endpoint: oauth2.Endpoint{
		AuthURL: g.web + "/login/oauth/authorize", TokenURL: g.web + "/login/oauth/access_token",
		AuthStyle: oauth2.AuthStyleInParams,
	}}, nil
}

// identify takes the numeric id, since a login can be renamed and then taken by someone else.
func (g gitHub) identify(
	ctx context.Context, config oauth2.Config, token *oauth2.Token, _ string,
) (auth.Identity, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.api+"/user", nil)
	if err != nil {
		return auth.Identity{}, err
	}
	response, err := config.Client(ctx, token).Do(request)
	if err != nil {
		return auth.Identity{}, err
	}
	defer response.Body.Close()
	var user struct{ ID int64 }
	err = json.NewDecoder(io.LimitReader(response.Body, maxUserBytes)).Decode(&user)
	if err != nil || response.StatusCode != http.StatusOK || user.ID <= 0 {
		return auth.Identity{}, fmt.Errorf("%s/user answered %d, with no user's id", g.api, response.StatusCode)
	}
	return auth.Identity{Issuer: g.web, Subject: strconv.FormatInt(user.ID, 10)}, nil
}
