// Package pluginrpc is the plugin protocol in Go, shared by the SDK and the
// host. The promise is the .proto in sdk/plugin/proto; this code is internal so
// that gRPC and the generated types are no part of it.
//
// A copy of the SDK's source is sdk/plugin, sdk/conversation, plugintrial and
// this package, so it may import nothing else from this module.
package pluginrpc

import (
	"context"
	"time"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

const (
	// Version is the version of the protocol.
	Version = 1
	// CookieVariable is "1" in the environment of a plugin that a host started.
	CookieVariable = "CANTRIP_PLUGIN"
	// LifelineVariable names the descriptor that ends when the host does.
	LifelineVariable = "CANTRIP_PLUGIN_LIFELINE"
	// Grace is how long a plugin has to end once its lifeline has.
	Grace = time.Second
	// pieceSize is the most content that one message carries.
	pieceSize = 256 << 10
	// Name is the key of the only member of Set.
	Name = "cantrip"
)

// Handshake returns what both sides must agree on.
func Handshake() goplugin.HandshakeConfig {
	return goplugin.HandshakeConfig{ProtocolVersion: Version, MagicCookieKey: CookieVariable, MagicCookieValue: "1"}
}

// Set presents the service to go-plugin. The host passes a nil server, and is
// dispensed a PluginClient.
func Set(server PluginServer) goplugin.PluginSet {
	return goplugin.PluginSet{Name: &service{server: server}}
}

type service struct {
	goplugin.NetRPCUnsupportedPlugin
	server PluginServer
}

func (s *service) GRPCServer(_ *goplugin.GRPCBroker, server *grpc.Server) error {
	RegisterPluginServer(server, s.server)
	return nil
}

func (s *service) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewPluginClient(conn), nil
}
